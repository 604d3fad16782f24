# Debian's static protobuf cannot go into a shared library, so this one is linked dynamically.
find_package(Protobuf REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/connect_protocol.cmake)

firesteel_library(connect PUBLIC firesteel_plan PRIVATE firesteel_arrow firesteel_runtime firesteel_sql protobuf::libprotobuf)
write_connect_descriptors(${CMAKE_CURRENT_BINARY_DIR}/generated/descriptors.inc)
target_include_directories(firesteel_connect PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_source_files_properties(python_functions.cpp PROPERTIES COMPILE_DEFINITIONS
                            FIRESTEEL_PYTHON_VERSION="${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}")
