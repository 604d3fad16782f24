firesteel_library(engine PUBLIC firesteel_workers
                  PRIVATE firesteel_analyzer firesteel_sql firesteel_optimizer firesteel_arrow firesteel_formats firesteel_codegen duckdb_api simdjson::simdjson)
# The C API cannot add a file system, so this one file uses the C++ classes that the wheel exports too.
set_source_files_properties(duck/file_bridge.cpp PROPERTIES COMPILE_OPTIONS -isystem${duckdb_root}/src/include)
