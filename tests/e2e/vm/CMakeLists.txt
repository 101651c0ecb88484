add_java_programs(vm -nowarn -XDignore.symbol.file --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED)
add_cmocka_tests(vm DEPENDS cjvm vm_programs)
