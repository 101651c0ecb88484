add_java_programs(jni)

add_library(jni_fixture SHARED native/natives.c native/foreign.c native/crossings.c)
add_executable(jni_embedder native/embedder.c)
foreach(target jni_fixture jni_embedder)
  target_include_directories(${target} SYSTEM PRIVATE ${JDK_HOME}/include ${JDK_HOME}/include/linux)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/native RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/native)
endforeach()
# HotSpot loads them too, and has no sanitizer runtime.
target_compile_options(jni_fixture PRIVATE -fno-sanitize=all)
target_link_options(jni_fixture PRIVATE -fno-sanitize=all)

add_cmocka_tests(jni DEPENDS cjvm jni_programs jni_fixture jni_embedder)
