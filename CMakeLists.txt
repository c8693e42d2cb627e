cmake_minimum_required(VERSION 3.22)
project(distributary VERSION 0.4.0 LANGUAGES NONE)

option(DISTRIBUTARY_TESTS "Build the tests and the benchmark's parse-only program" OFF)
option(DISTRIBUTARY_UNITY "Compile each folder as one unit" ON)
option(DISTRIBUTARY_WERROR "Treat compiler warnings as errors" OFF)
# Not an option, whose default would be cached before the tests are first asked for.
if(NOT DEFINED DISTRIBUTARY_PYTHON)
  set(DISTRIBUTARY_PYTHON ${DISTRIBUTARY_TESTS})
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The Parquet module links the engine too.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Built, installed or in a wheel, what is private lies in lib/distributary. RPATH, unlike RUNPATH, also serves a
# dlopen that a sanitizer has wrapped.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/distributary)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--disable-new-dtags)

# GCC 12 reports overlapping copies in ordinary std::string concatenation (its bug 105651).
# Within a folder's unit, Clang would take one file's names to shadow another's.
add_compile_options(-Wall -Wextra -Wconversion "$<$<CXX_COMPILER_ID:GNU>:-Wshadow;-Wno-restrict>")
if(DISTRIBUTARY_WERROR)
  add_compile_options(-Werror)
endif()

# Compiles each folder of a target as one unit, which takes a third of the time, as headers are read once.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${DISTRIBUTARY_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

include(scripts/packaging/dependencies.cmake)

add_subdirectory(engine)
add_subdirectory(stages)
add_subdirectory(graphs)

if(DISTRIBUTARY_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(perf)
endif()

if(SKBUILD)
  include(scripts/packaging/wheel.cmake)
else()
  include(scripts/packaging/system.cmake)
endif()
