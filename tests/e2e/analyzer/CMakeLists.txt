add_java_programs(leaks)
add_cmocka_tests(cjmat LIBRARIES analyzer DEPENDS cjmat leaks_programs)
