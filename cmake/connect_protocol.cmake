# Writes the descriptors of Spark Connect's messages as a list of bytes. The .proto files come from PySpark's jar.
function(write_connect_descriptors output)
  execute_process(COMMAND ${Python_EXECUTABLE} -c
                          "import importlib.util; print(*importlib.util.find_spec('pyspark').submodule_search_locations)"
                  OUTPUT_VARIABLE pyspark OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB jar ${pyspark}/jars/spark-connect_*.jar)
  if(NOT jar)
    message(FATAL_ERROR "${pyspark} has no spark-connect jar: install the package pyspark, not pyspark-client.")
  endif()
  if(NOT ${jar} IS_NEWER_THAN ${output})
    return()
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/protocol)
  file(ARCHIVE_EXTRACT INPUT ${jar} DESTINATION ${folder} PATTERNS spark/connect/*.proto google/protobuf/any.proto)
  execute_process(COMMAND ${Protobuf_PROTOC_EXECUTABLE} --include_imports --descriptor_set_out=descriptors
                          spark/connect/base.proto WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${folder}/descriptors hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
  file(WRITE ${output} ${bytes})
endfunction()
