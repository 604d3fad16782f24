firesteel_library(engine PUBLIC firesteel_workers
                  PRIVATE firesteel_analyzer firesteel_optimizer firesteel_arrow firesteel_formats firesteel_codegen duckdb_api)
