add_java_programs(jdwp)
add_cmocka_tests(jdwp DEPENDS cjvm jdwp_programs)
