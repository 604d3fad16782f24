cmake_minimum_required(VERSION 3.25)
include(cmake/toolchain.cmake)
project(firesteel LANGUAGES C CXX)

option(FIRESTEEL_TESTS "Build the C++ tests" OFF)
option(FIRESTEEL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

# A folder may depend only on those before it.
foreach(folder common runtime compiler codegen arrow plan sql connect formats functions analyzer optimizer workers engine bindings)
  add_subdirectory(src/${folder})
endforeach()

include(cmake/spark_plugin.cmake)

if(FIRESTEEL_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
