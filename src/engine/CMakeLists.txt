firesteel_library(engine PUBLIC firesteel_workers
                  PRIVATE firesteel_analyzer firesteel_optimizer firesteel_arrow firesteel_codegen duckdb_api)
