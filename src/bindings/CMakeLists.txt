execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOSTRIP ${sources})
target_link_libraries(_native PRIVATE firesteel_engine firesteel_connect firesteel_codegen)

file(GLOB sources CONFIGURE_DEPENDS values/*.cpp)
nanobind_add_module(_values NB_SUPPRESS_WARNINGS NOSTRIP NOMINSIZE ${sources})
target_link_libraries(_values PRIVATE firesteel_common nanoarrow)
add_dependencies(_native _values)

# The process may hold another protobuf, LLVM or nanoarrow, which must neither see ours nor stand in for it.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
target_link_options(_values PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _native _values LIBRARY DESTINATION firesteel)
else()
  set_target_properties(_native _values PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/python/firesteel)
endif()
