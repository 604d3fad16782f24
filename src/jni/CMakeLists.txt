file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(firesteel_jni MODULE ${sources})
target_link_libraries(firesteel_jni PRIVATE firesteel_codegen simdjson::simdjson JNI::JNI)
# The libraries that it needs are unpacked beside it. Unlike a RUNPATH, an RPATH also finds those that they need.
set_target_properties(firesteel_jni PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
target_link_options(firesteel_jni PRIVATE LINKER:--disable-new-dtags LINKER:--exclude-libs,ALL LINKER:--no-undefined
                                          LINKER:--as-needed LINKER:--gc-sections LINKER:--strip-all
                                          LINKER:--wrap=__cxa_atexit LINKER:--wrap=arc4random)
