pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(RENDERERS REQUIRED IMPORTED_TARGET libgvc libcgraph jansson)
pkg_check_modules(FRONT_ENDS REQUIRED IMPORTED_TARGET libedit libmicrohttpd)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-mpopcnt) # Every address that is looked up counts bits.
endif()

# All up to the SQL tables, which the loadable extension needs too.
file(GLOB core_sources CONFIGURE_DEPENDS graph/*.c store/*.c analysis/*.c)
add_library(analyzer_core STATIC ${core_sources} sql/functions.c sql/tables.c)
target_link_libraries(analyzer_core PUBLIC heapdump_reader PkgConfig::SQLITE m)
set_source_files_properties(store/column.c PROPERTIES COMPILE_OPTIONS -O3) # For its vector loops.

file(GLOB report_sources CONFIGURE_DEPENDS report/*.c)
add_library(analyzer STATIC analyzer.c ${report_sources} sql/binding.c sql/export.c)
target_compile_definitions(analyzer PRIVATE SQLITE_CORE REPORT_ASSETS="${CMAKE_CURRENT_SOURCE_DIR}/report")
target_link_libraries(analyzer PUBLIC analyzer_core PkgConfig::RENDERERS)
set_source_files_properties(report/html.c PROPERTIES
  OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/report/report.css;${CMAKE_CURRENT_SOURCE_DIR}/report/report.js")

add_library(cjmat_extension MODULE sql/binding.c sql/extension.c)
set_target_properties(cjmat_extension PROPERTIES PREFIX "" OUTPUT_NAME cjmat)
target_link_libraries(cjmat_extension PRIVATE analyzer_core)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(cjmat ${cli_sources})
target_link_libraries(cjmat PRIVATE analyzer PkgConfig::FRONT_ENDS)
add_dependencies(cjmat cjmat_extension)
add_custom_command(TARGET cjmat POST_BUILD
  COMMAND cjmat --generate man > cjmat.1
  COMMAND cjmat --generate bash > cjmat.bash
  COMMAND cjmat --generate zsh > _cjmat)

install(TARGETS cjmat DESTINATION bin)
install(TARGETS cjmat_extension DESTINATION lib/cjvm)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cjmat.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cjmat.bash DESTINATION share/bash-completion/completions RENAME cjmat)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_cjmat DESTINATION share/zsh/vendor-completions)
