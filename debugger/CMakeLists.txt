pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

# Everything but main(), so that tests and fuzzers can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(debugger STATIC ${sources})
target_link_libraries(debugger PUBLIC common analyzer PkgConfig::EDIT PkgConfig::ZIP m)

add_executable(cjdb cli/main.c)
target_link_libraries(cjdb PRIVATE debugger)

# The manual page and the shells' completions come from the program's own tables.
set(generated ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(TARGET cjdb POST_BUILD
  COMMAND cjdb --generate man > ${generated}/cjdb.1
  COMMAND cjdb --generate bash > ${generated}/cjdb.bash
  COMMAND cjdb --generate zsh > ${generated}/_cjdb)

install(TARGETS cjdb DESTINATION bin)
install(FILES ${generated}/cjdb.1 DESTINATION share/man/man1)
install(FILES ${generated}/cjdb.bash DESTINATION share/bash-completion/completions RENAME cjdb)
install(FILES ${generated}/_cjdb DESTINATION share/zsh/vendor-completions)
