find_package(GTest REQUIRED)
find_package(simdjson REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
compile_by_folder(unit_tests)
target_compile_definitions(unit_tests PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE distributary_graphs distributary_stages simdjson::simdjson GTest::gtest_main)
# Case files are found when the tests run, so a new one needs no build.
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "-Cases/*")
add_test(NAME case_files COMMAND unit_tests --gtest_filter=Cases/* --gtest_brief=1)
add_subdirectory(fuzz)
