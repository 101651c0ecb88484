add_java_programs(memory)
add_cmocka_tests(memory DEPENDS cjvm memory_programs)
