# The unit tests replay tests/fuzz/cases through these. Only the `fuzz` preset also links them to libFuzzer.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fuzz_targets OBJECT ${sources})
compile_by_folder(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC distributary_graphs distributary_stages simdjson::simdjson)
target_link_libraries(unit_tests PRIVATE fuzz_targets)

if(DISTRIBUTARY_LIBFUZZER)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()
