add_java_programs(jit)
add_cmocka_tests(jit DEPENDS cjvm jit_programs)
