add_java_programs(debugger)
add_java_programs(debugger_bare -g:source,lines)
add_cmocka_tests(cjdb LIBRARIES debugger Threads::Threads DEPENDS cjdb cjvm jvm debugger_programs debugger_bare_programs)
