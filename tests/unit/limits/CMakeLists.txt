add_library(vm_limits STATIC ${PROJECT_SOURCE_DIR}/vm/os/limits.c)
add_cmocka_tests(limits LIBRARIES vm_limits)
