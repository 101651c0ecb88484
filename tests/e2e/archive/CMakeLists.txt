# Sanitized builds make no archive.
if(NOT CJ_SANITIZE)
  add_cmocka_tests(archive DEPENDS cjvm vm_programs)
endif()
