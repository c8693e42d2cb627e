file(GLOB sources CONFIGURE_DEPENDS *.cpp export/*.cpp)
add_library(distributary_graphs STATIC ${sources})
compile_by_folder(distributary_graphs)
target_include_directories(distributary_graphs PUBLIC include)
target_link_libraries(distributary_graphs PUBLIC distributary_engine PRIVATE distributary_stages PkgConfig::yaml_cpp)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(distributary ${sources})
compile_by_folder(distributary)
target_compile_definitions(distributary PRIVATE DISTRIBUTARY_VERSION="${PROJECT_VERSION}")
target_link_libraries(distributary PRIVATE distributary_graphs CLI11::CLI11 spdlog::spdlog)

# The public API is defined in these two; the linker takes what they need from the stages.
add_library(distributary_library SHARED $<TARGET_OBJECTS:distributary_graphs> $<TARGET_OBJECTS:distributary_engine>)
add_library(distributary::distributary ALIAS distributary_library)
set_target_properties(distributary_library PROPERTIES
  OUTPUT_NAME distributary EXPORT_NAME distributary LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(distributary_library PUBLIC cxx_std_20)
target_include_directories(distributary_library INTERFACE $<INSTALL_INTERFACE:include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(distributary_library PRIVATE distributary_graphs)
target_link_options(distributary_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_executable(replay_job EXCLUDE_FROM_ALL examples/cpp/replay_job.cpp)
target_link_libraries(replay_job PRIVATE distributary::distributary)
set_target_properties(replay_job PROPERTIES INSTALL_RPATH $ORIGIN/../lib)

if(DISTRIBUTARY_PYTHON)
  add_subdirectory(python)
endif()
