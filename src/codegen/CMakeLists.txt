function(ask_llvm variable)
  execute_process(COMMAND ${FIRESTEEL_LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
set(llvm_components orcjit passes linker bitreader native)
ask_llvm(llvm_headers --includedir)
ask_llvm(llvm_libraries --libfiles ${llvm_components})
# Debian's LLVM names parts of Polly, which is packaged apart and which nothing here calls.
list(FILTER llvm_libraries EXCLUDE REGEX Polly)
find_library(ZSTD_LIBRARY NAMES zstd libzstd.so.1 REQUIRED)
find_package(ZLIB REQUIRED)

# The functions that kernels inline are compiled a second time, to bitcode. x ** 2 is not always x * x, so pow stays.
file(GLOB hot_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/python/hot/*.cpp)
foreach(source ${hot_sources})
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.bc DEPENDS ${source} DEPFILE ${name}.bc.d
                     COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -DNDEBUG -fPIC
                             -fno-semantic-interposition -ffp-contract=off -fno-builtin-pow -fno-math-errno -I${PROJECT_SOURCE_DIR}/src
                             -MD -MF ${name}.bc.d -emit-llvm -c ${source} -o ${name}.bc)
  list(APPEND hot_modules ${name}.bc)
endforeach()
add_custom_command(OUTPUT hot_bitcode.cpp BYPRODUCTS hot.bc DEPENDS ${hot_modules} embed_bitcode.cmake
                   COMMAND ${FIRESTEEL_LLVM_BIN}/llvm-link ${hot_modules} -o hot.bc
                   COMMAND ${CMAKE_COMMAND} -DNM=${FIRESTEEL_LLVM_BIN}/llvm-nm
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_bitcode.cmake)

firesteel_library(codegen PUBLIC firesteel_compiler PRIVATE ${llvm_libraries} ZLIB::ZLIB ${ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
target_sources(firesteel_codegen PRIVATE hot_bitcode.cpp)
target_include_directories(firesteel_codegen SYSTEM PRIVATE ${llvm_headers})
