add_cmocka_tests(install DEPENDS cjvm cjdb cjmat)
target_compile_definitions(install.prefix PRIVATE CMAKE="${CMAKE_COMMAND}")
