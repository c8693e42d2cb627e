find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(yaml_cpp REQUIRED IMPORTED_TARGET yaml-cpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp export/*.cpp)
add_library(distributary_graphs STATIC ${sources})
target_link_libraries(distributary_graphs PUBLIC distributary_engine PRIVATE distributary_stages PkgConfig::yaml_cpp)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(distributary ${sources})
target_compile_definitions(distributary PRIVATE DISTRIBUTARY_VERSION="${PROJECT_VERSION}")
target_link_libraries(distributary PRIVATE distributary_graphs CLI11::CLI11 spdlog::spdlog)
install(TARGETS distributary)
