firesteel_library(arrow PUBLIC firesteel_common PRIVATE nanoarrow simdjson::simdjson)
