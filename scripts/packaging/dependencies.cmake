# Finds the compiler and every library. If any is missing, it names them all, and the one line that installs them.

# require(NAME...): stops unless each NAME, or NAME_FOUND, is true.
function(require)
  foreach(name IN LISTS ARGN)
    if(NOT ${name} AND NOT ${name}_FOUND)
      list(APPEND missing ${name})
    endif()
  endforeach()
  if(missing)
    file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/build-packages.txt packages)
    if(DISTRIBUTARY_PYTHON)
      list(APPEND packages python3-dev)
    endif()
    list(JOIN missing ", " missing)
    list(JOIN packages " " packages)
    # CMake does not wrap a line that is indented.
    message(FATAL_ERROR "The build cannot find ${missing}. On Debian or Ubuntu, run this and try again:\n"
      "  sudo apt-get install ${packages}")
  endif()
endfunction()

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  unset(CMAKE_CXX_COMPILER CACHE)  # So that the next attempt looks again.
endif()
require(CMAKE_CXX_COMPILER)
enable_language(CXX)

find_package(PkgConfig QUIET)
require(PKG_CONFIG)
foreach(package IN ITEMS fmt TBB simdjson CLI11 spdlog PostgreSQL)
  find_package(${package} QUIET)
endforeach()
find_package(Boost QUIET CONFIG)
find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
find_package(CURL 7.80 QUIET)
pkg_check_modules(isal QUIET IMPORTED_TARGET libisal)
pkg_check_modules(zstd QUIET IMPORTED_TARGET libzstd)
find_package(Snappy QUIET CONFIG)
pkg_check_modules(icu QUIET IMPORTED_TARGET icu-uc)
pkg_check_modules(yaml_cpp QUIET IMPORTED_TARGET yaml-cpp)
find_library(CCTZ_LIBRARY cctz)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_path(CONCURRENTQUEUE_INCLUDE_DIR concurrentqueue.h
  PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel moodycamel)
require(fmt TBB simdjson CLI11 spdlog PostgreSQL Boost OpenSSL CURL isal zstd Snappy icu yaml_cpp
  CCTZ_LIBRARY XXHASH_INCLUDE_DIR CONCURRENTQUEUE_INCLUDE_DIR)

if(DISTRIBUTARY_PYTHON)
  # Outside pip, the module is built for the Python of the tests, which has nanobind.
  set(test_python ${PROJECT_SOURCE_DIR}/build/venv/test/bin/python)
  if(NOT DEFINED Python_EXECUTABLE AND EXISTS ${test_python})
    set(Python_EXECUTABLE ${test_python})
  endif()
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  require(Python)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# The system's Arrow if there is one, or else that of Apache's pyarrow wheel, which scripts/setup.sh installs.
# A wheel of ours always takes pyarrow's, as it depends on that package.
set(DISTRIBUTARY_PYARROW "" CACHE PATH "The folder of an installed pyarrow wheel, to take Arrow from")
if(DISTRIBUTARY_PYARROW)
  set(pyarrow ${DISTRIBUTARY_PYARROW})
elseif(SKBUILD)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0])"
    OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
else()
  find_package(Parquet QUIET CONFIG)
  if(NOT Parquet_FOUND OR Parquet_VERSION VERSION_LESS 21)
    set(Parquet_FOUND OFF)
    file(GLOB pyarrow ${PROJECT_SOURCE_DIR}/build/venv/arrow/lib/*/site-packages/pyarrow)
  endif()
endif()
if(pyarrow)
  file(GLOB pyarrow_libraries ${pyarrow}/libparquet.so.* ${pyarrow}/libarrow.so.*)
endif()
