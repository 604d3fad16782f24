execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('pyspark').origin)"
                OUTPUT_VARIABLE pyspark OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(REPLACE_FILENAME pyspark jars OUTPUT_VARIABLE spark_jars)

set(classes ${CMAKE_CURRENT_BINARY_DIR}/maven/firesteel-classes.jar)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${classes} DEPENDS pom.xml ${sources}
                   COMMAND ${CMAKE_COMMAND} -E rm -rf maven
                   COMMAND ${CMAKE_COMMAND} -E env JAVA_HOME=${JAVA_HOME}
                           ${FIRESTEEL_MAVEN} --batch-mode --no-transfer-progress --file ${CMAKE_CURRENT_SOURCE_DIR}/pom.xml
                           -Dspark.jars=${spark_jars} -Dbuild.folder=${CMAKE_CURRENT_BINARY_DIR}/maven package
                   VERBATIM)

if(SKBUILD)
  set(jar ${CMAKE_CURRENT_BINARY_DIR}/firesteel-spark.jar)
  install(FILES ${jar} DESTINATION firesteel)
else()
  set(jar ${PROJECT_SOURCE_DIR}/python/firesteel/firesteel-spark.jar)
endif()
file(GLOB_RECURSE python_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/firesteel/*.py)
add_custom_command(OUTPUT ${jar} DEPENDS ${classes} firesteel_jni ${python_sources} assemble.cmake
                   COMMAND ${CMAKE_COMMAND} -DCLASSES=${classes} -DLIBRARY=$<TARGET_FILE:firesteel_jni>
                           -DPACKAGE=${PROJECT_SOURCE_DIR}/python/firesteel -DJAR_TOOL=${Java_JAR_EXECUTABLE}
                           -DOUTPUT=${jar} -P ${CMAKE_CURRENT_SOURCE_DIR}/assemble.cmake
                   VERBATIM)
add_custom_target(spark_plugin ALL DEPENDS ${jar})
