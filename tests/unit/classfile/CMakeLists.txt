add_cmocka_tests(classfile DEPENDS vm_programs)
