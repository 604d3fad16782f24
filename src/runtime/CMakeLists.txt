find_package(ZLIB REQUIRED)

firesteel_library(runtime PUBLIC firesteel_common
                  PRIVATE ICU::uc ICU::data OpenSSL::Crypto PkgConfig::PCRE2 simdjson::simdjson ZLIB::ZLIB ${CCTZ_LIBRARY})
