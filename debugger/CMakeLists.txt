pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

# Everything but main(), so that tests and fuzzers can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(debugger STATIC ${sources})
target_link_libraries(debugger PUBLIC common PkgConfig::EDIT PkgConfig::ZIP m)

add_executable(cjdb cli/main.c)
target_link_libraries(cjdb PRIVATE debugger)
