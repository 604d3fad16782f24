find_package(ZLIB REQUIRED)

firesteel_library(formats PUBLIC firesteel_plan firesteel_runtime PRIVATE ICU::uc ICU::data ZLIB::ZLIB)
