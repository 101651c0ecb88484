add_cmocka_tests(debugger LIBRARIES debugger)
