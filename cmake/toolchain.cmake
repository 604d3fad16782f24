# Kernels inline runtime helpers from bitcode, which only the clang of the linked LLVM can write.
if(NOT FIRESTEEL_LLVM_CONFIG)
  find_program(FIRESTEEL_LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config)
endif()
if(NOT FIRESTEEL_LLVM_CONFIG)
  message(FATAL_ERROR "Firesteel needs LLVM 19 or later: install the packages llvm-19-dev and clang-19.")
endif()
execute_process(COMMAND ${FIRESTEEL_LLVM_CONFIG} --bindir OUTPUT_VARIABLE FIRESTEEL_LLVM_BIN
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(NOT EXISTS ${FIRESTEEL_LLVM_BIN}/clang++)
  message(FATAL_ERROR "Firesteel needs the clang that belongs to ${FIRESTEEL_LLVM_CONFIG}: install the package clang-19.")
endif()
set(CMAKE_C_COMPILER ${FIRESTEEL_LLVM_BIN}/clang)
set(CMAKE_CXX_COMPILER ${FIRESTEEL_LLVM_BIN}/clang++)

find_program(FIRESTEEL_CCACHE ccache)
if(FIRESTEEL_CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${FIRESTEEL_CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${FIRESTEEL_CCACHE})
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")
