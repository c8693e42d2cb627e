find_package(Threads REQUIRED)

add_executable(parse_only parse_only.cpp)
target_link_libraries(parse_only PRIVATE simdjson::simdjson Threads::Threads)
