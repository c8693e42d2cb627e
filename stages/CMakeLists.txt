# Each folder is a library of its own that links the engine and no other stage.
add_library(distributary_stages INTERFACE)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(stage IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${stage})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${stage}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/delta/arrow/")
    add_library(distributary_${stage} STATIC ${sources})
    compile_by_folder(distributary_${stage})
    target_link_libraries(distributary_${stage} PUBLIC distributary_engine)
    target_link_libraries(distributary_stages INTERFACE distributary_${stage})
  endif()
endforeach()

target_link_libraries(distributary_archive PRIVATE PkgConfig::isal PkgConfig::zstd)
target_link_libraries(distributary_manage_schema PRIVATE OpenSSL::Crypto)
# Only the headers of libpq: it is loaded on first use.
target_include_directories(distributary_postgres_output SYSTEM PRIVATE ${PostgreSQL_INCLUDE_DIRS})
target_link_libraries(distributary_map PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::icu)

add_subdirectory(delta/arrow)
