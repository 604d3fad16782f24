firesteel_library(compiler PUBLIC firesteel_runtime PRIVATE simdjson::simdjson)
