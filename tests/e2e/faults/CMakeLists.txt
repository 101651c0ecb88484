# A sanitizer's runtime takes the place that the preloaded library needs, and cannot live with ulimit -v.
if(CJ_SANITIZE)
  return()
endif()
add_java_programs(faults)
add_library(failing SHARED native/failing.c)
set_target_properties(failing PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/native)
target_link_libraries(failing PRIVATE ${CMAKE_DL_LIBS})
add_cmocka_tests(faults DEPENDS cjvm cjmat faults_programs failing)
