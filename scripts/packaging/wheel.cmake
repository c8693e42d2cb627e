# What the wheel holds beside the Python files: the module, the program, and the libraries that they need.
find_program(PATCHELF patchelf REQUIRED)

install(TARGETS distributary_python LIBRARY DESTINATION distributary)
install(TARGETS distributary RUNTIME DESTINATION distributary/bin)
install(TARGETS distributary_parquet LIBRARY DESTINATION distributary/lib/distributary)

install(CODE "
  set(program [[$<TARGET_FILE:distributary>]])
  set(modules [[$<TARGET_FILE:distributary_python>]] [[$<TARGET_FILE:distributary_parquet>]])
  set(curl [[$<TARGET_FILE:CURL::libcurl>]])
  set(pq [[$<TARGET_FILE:PostgreSQL::PostgreSQL>]])
  set(patchelf [[${PATCHELF}]])")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
