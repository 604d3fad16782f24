find_package(GTest REQUIRED)

# Each folder here tests the folder of the same name in src/.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(folder ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE firesteel_${folder} GTest::gtest_main)
  target_compile_options(${folder}_test PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${folder}_test)
endforeach()

target_link_libraries(arrow_test PRIVATE nanoarrow)
target_link_libraries(workers_test PRIVATE firesteel_arrow)
target_compile_definitions(workers_test PRIVATE PYTHON="${Python_EXECUTABLE}" PACKAGES="${PROJECT_SOURCE_DIR}/python")
