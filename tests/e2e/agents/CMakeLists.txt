set(jars byte-buddy org.jacoco.core asm asm-commons asm-tree asm-analysis)
list(TRANSFORM jars REPLACE "(.+)" "/usr/share/java/\\1.jar")
suite_needs(${jars})
list(JOIN jars ":" libraries)
add_compile_definitions(LIBRARIES="${libraries}")

add_java_programs(agents -cp ${libraries} --release 17)
add_cmocka_tests(agents DEPENDS cjvm agents_programs)
