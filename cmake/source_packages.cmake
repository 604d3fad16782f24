# Two libraries come from their makers' Python source packages, as no Debian or Ubuntu release has the version we need.
set(FIRESTEEL_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH "Where source packages are unpacked")

function(fetch_source_package name version sha256)
  cmake_parse_arguments(PARSE_ARGV 3 keep "" "" "PATTERNS")
  set(folder ${FIRESTEEL_DOWNLOADS}/${name}-${version})
  set(${name}_folder ${folder} PARENT_SCOPE)
  string(MD5 selection "${keep_PATTERNS}")
  if(EXISTS ${folder}/unpacked-${selection})
    return()
  endif()
  message(STATUS "Fetching the source package of ${name} ${version}")
  # With the hash in a requirements file, pip checks the archive before it runs anything from it.
  file(WRITE ${folder}.txt "${name}==${version} --hash=sha256:${sha256}\n")
  execute_process(COMMAND ${Python_EXECUTABLE} -m pip download --quiet --no-deps --no-binary ${name}
                          --dest ${FIRESTEEL_DOWNLOADS} --requirement ${folder}.txt COMMAND_ERROR_IS_FATAL ANY)
  file(ARCHIVE_EXTRACT INPUT ${folder}.tar.gz DESTINATION ${FIRESTEEL_DOWNLOADS} PATTERNS ${keep_PATTERNS})
  file(TOUCH ${folder}/unpacked-${selection})
endfunction()

# DuckDB's C++ wrapper over its C API. The engine itself is the `duckdb` wheel, whose symbols are found on import.
fetch_source_package(duckdb 2.0.1 5b3f493140e35b75298ee0fc606d98e3065e8601e64fe81b09326de7a6fd68e0
                     PATTERNS */external/duckdb/tools/cpp/duckdb_cpp* */external/duckdb/src/include)
set(duckdb_root ${duckdb_folder}/external/duckdb)
add_library(duckdb_api STATIC ${duckdb_root}/tools/cpp/duckdb_cpp.cpp)
target_include_directories(duckdb_api SYSTEM PUBLIC ${duckdb_root}/tools/cpp PRIVATE ${duckdb_root}/src/include)
set_target_properties(duckdb_api PROPERTIES CXX_STANDARD 17)

# Apache nanoarrow reads and writes Arrow IPC, which the PySpark client and the workers speak.
fetch_source_package(nanoarrow 0.10.0 70758697b6ca333b3612b6dd3496a9bc7cac1c2bb51530fd8402b60a5960adf1
                     PATTERNS */subprojects/arrow-nanoarrow/src */subprojects/flatcc-*/include */subprojects/flatcc-*/src/runtime)
set(nanoarrow_root ${nanoarrow_folder}/subprojects/arrow-nanoarrow/src)
file(GLOB flatcc_root ${nanoarrow_folder}/subprojects/flatcc-*)
block()
  set(NANOARROW_VERSION 0.10.0)
  set(NANOARROW_VERSION_MAJOR 0)
  set(NANOARROW_VERSION_MINOR 10)
  set(NANOARROW_VERSION_PATCH 0)
  configure_file(${nanoarrow_root}/nanoarrow/nanoarrow_config.h.in nanoarrow/include/nanoarrow/nanoarrow_config.h)
endblock()
file(GLOB nanoarrow_sources ${nanoarrow_root}/nanoarrow/common/*.c ${nanoarrow_root}/nanoarrow/ipc/*.c)
add_library(nanoarrow STATIC ${nanoarrow_sources})
foreach(part builder emitter refmap verifier)
  target_sources(nanoarrow PRIVATE ${flatcc_root}/src/runtime/${part}.c)
endforeach()
target_include_directories(nanoarrow SYSTEM PUBLIC ${nanoarrow_root} ${PROJECT_BINARY_DIR}/nanoarrow/include
                                            PRIVATE ${flatcc_root}/include)
