# Makes the program fuzz.NAME from fuzz_NAME.c and the libraries given. With the `fuzz` preset it is a libFuzzer target:
#   cmake --preset fuzz && ninja -C build/fuzz fuzz.NAME
#   build/fuzz/tests/bin/fuzz.NAME -max_total_time=900 -rss_limit_mb=2048 SCRATCH_FOLDER tests/fuzz/corpus/NAME
# Otherwise it is a test that replays corpus/NAME, where the seeds and the inputs that once failed are kept.
function(add_fuzzer name)
  add_executable(fuzz.${name} fuzz_${name}.c)
  target_link_libraries(fuzz.${name} PRIVATE common ${ARGN})
  set_target_properties(fuzz.${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
  if(CJ_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz.${name} PRIVATE replay.c)
    file(GLOB inputs CONFIGURE_DEPENDS corpus/${name}/*)
    add_test(NAME fuzz.${name} COMMAND fuzz.${name} ${inputs})
  endif()
endfunction()

add_fuzzer(expression debugger)
add_fuzzer(jdwp_replies debugger Threads::Threads)
add_fuzzer(class_file jvm)
target_include_directories(fuzz.class_file SYSTEM PRIVATE ${JDK_HOME}/include ${JDK_HOME}/include/linux)
add_fuzzer(jdwp_commands jvm Threads::Threads)
add_dependencies(fuzz.jdwp_commands jdwp_programs)
target_compile_definitions(fuzz.jdwp_commands PRIVATE FIXTURES="${CMAKE_BINARY_DIR}/tests/programs/jdwp")
target_include_directories(fuzz.jdwp_commands SYSTEM PRIVATE ${JDK_HOME}/include ${JDK_HOME}/include/linux)
add_fuzzer(hprof analyzer)
