add_java_programs(launcher -XDignore.symbol.file)
add_cmocka_tests(launcher DEPENDS cjvm cjvm_manual launcher_programs)
