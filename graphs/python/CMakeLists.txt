find_package(nanobind REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(distributary_python NB_DOMAIN distributary NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK ${sources})
compile_by_folder(distributary_python)
target_compile_options(nanobind-static-ps PRIVATE -w)
set_target_properties(nanobind-static-ps PROPERTIES UNITY_BUILD ${DISTRIBUTARY_UNITY})
target_compile_definitions(distributary_python PRIVATE DISTRIBUTARY_VERSION="${PROJECT_VERSION}")
target_link_libraries(distributary_python PRIVATE distributary_graphs TBB::tbb)
target_link_options(distributary_python PRIVATE LINKER:--exclude-libs,ALL)

# build/python/distributary is laid out as the wheel is, with links to the sources.
set(package ${PROJECT_BINARY_DIR}/python/distributary)
set_target_properties(distributary_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib/distributary)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS distributary/*.py distributary/*.pyi distributary/py.typed)
foreach(source IN LISTS files ITEMS ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
