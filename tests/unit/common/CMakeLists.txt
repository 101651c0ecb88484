add_cmocka_tests(common)
