set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(FIRESTEEL_MOLD mold)
if(FIRESTEEL_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
if(FIRESTEEL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(firesteel_options INTERFACE)
target_include_directories(firesteel_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
# A fused multiply-add rounds once where CPython and the JVM round twice.
target_compile_options(firesteel_options INTERFACE -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers
                                                   -Wno-missing-designated-field-initializers)

# Makes the library firesteel_<name> from every .cpp file below the current folder.
function(firesteel_library name)
  cmake_parse_arguments(PARSE_ARGV 1 links "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(firesteel_${name} STATIC ${sources})
  target_link_libraries(firesteel_${name} PUBLIC firesteel_options ${links_PUBLIC} PRIVATE ${links_PRIVATE})
endfunction()
