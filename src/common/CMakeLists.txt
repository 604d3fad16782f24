firesteel_library(common PUBLIC fmt::fmt Threads::Threads PRIVATE simdjson::simdjson)
