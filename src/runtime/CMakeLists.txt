find_package(ZLIB REQUIRED)

firesteel_library(runtime PUBLIC firesteel_common
                  PRIVATE ICU::uc ICU::data OpenSSL::Crypto PkgConfig::PCRE2 simdjson::simdjson ZLIB::ZLIB ${CCTZ_LIBRARY})
# Counting bits and rounding are then one instruction each. numpy asks as much of the processor.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(firesteel_runtime PRIVATE -march=x86-64-v2)
endif()
