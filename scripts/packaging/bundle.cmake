# Copies into the wheel each shared library that `program`, `modules`, `curl` and `pq` need, with its licence.
set(package ${CMAKE_INSTALL_PREFIX}/distributary)

# Every machine with Python has the first kind, and keeps it patched. Arrow comes with pyarrow.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} MODULES ${modules} LIBRARIES ${curl} ${pq}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+|ssl|crypto|z)\\.so"
                      "^lib(arrow|parquet)\\.so")
# They are loaded on first use, by these names.
cmake_path(REPLACE_FILENAME curl libcurl.so.4)
cmake_path(REPLACE_FILENAME pq libpq.so.5)

file(MAKE_DIRECTORY ${package}/licenses)
foreach(library IN LISTS libraries curl pq)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  # A wheel cannot hold links.
  set(copy ${package}/lib/distributary/${name})
  file(COPY_FILE ${real} ${copy})
  file(CHMOD ${copy} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  execute_process(COMMAND ${patchelf} --set-rpath $ORIGIN ${copy} COMMAND_ERROR_IS_FATAL ANY)

  # dpkg may know it under /lib or /usr/lib.
  string(REGEX REPLACE "^/usr" "" tail ${real})
  execute_process(COMMAND dpkg-query --search *${tail} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(owner AND EXISTS /usr/share/doc/${owner}/copyright)
    file(COPY_FILE /usr/share/doc/${owner}/copyright ${package}/licenses/${name}.txt)
    # Debian's notices refer to these for the full text.
    file(STRINGS /usr/share/doc/${owner}/copyright lines REGEX common-licenses/)
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" texts "${lines}")
    foreach(text IN LISTS texts)
      cmake_path(GET text FILENAME licence)
      if(EXISTS ${text})
        file(COPY_FILE ${text} ${package}/licenses/${licence})
      endif()
    endforeach()
  else()
    message(WARNING "No licence was found for ${name}; add it before you pass this wheel on")
  endif()
endforeach()
