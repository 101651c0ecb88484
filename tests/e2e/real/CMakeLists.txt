add_java_programs(soak)
add_cmocka_tests(real DEPENDS soak_programs cjvm)
