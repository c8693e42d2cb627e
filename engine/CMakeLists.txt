file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(distributary_engine STATIC ${sources})
compile_by_folder(distributary_engine)
target_include_directories(distributary_engine PUBLIC ${PROJECT_SOURCE_DIR} include)
target_include_directories(distributary_engine SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR} PRIVATE ${CONCURRENTQUEUE_INCLUDE_DIR})
target_link_libraries(distributary_engine
  PUBLIC fmt::fmt
  PRIVATE TBB::tbb simdjson::simdjson PkgConfig::isal PkgConfig::zstd Snappy::snappy PkgConfig::icu ${CCTZ_LIBRARY})
# Only the headers of libcurl: it is loaded on first use.
target_include_directories(distributary_engine SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_link_libraries(distributary_engine PRIVATE Boost::headers OpenSSL::Crypto ${CMAKE_DL_LIBS})
