file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(FILTER sources EXCLUDE REGEX "/vm/(jit|jdk/foreign)/")
endif()

# The objects are a library of their own so that unit tests and fuzzers can link hidden functions.
add_library(vm_objects OBJECT ${sources})
target_include_directories(vm_objects SYSTEM PUBLIC ${JDK_HOME}/include ${JDK_HOME}/include/linux)
# The heap is read under many types, Java's integers wrap, and its floating point never fuses.
target_compile_options(vm_objects PUBLIC -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno -fno-plt)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(vm_objects PRIVATE -mpopcnt)
endif()
target_link_libraries(vm_objects PUBLIC common heapdump Threads::Threads m ${CMAKE_DL_LIBS})

add_library(jvm SHARED)
target_link_libraries(jvm PRIVATE vm_objects)
set_target_properties(jvm PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libjvm.map)
target_link_options(jvm PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libjvm.map
  LINKER:-Bsymbolic LINKER:--build-id)
# Clang leaves a sanitizer's runtime to the program.
if(NOT CJ_SANITIZE)
  target_link_options(jvm PRIVATE LINKER:--no-undefined)
endif()
set_source_files_properties(launcher/properties.c PROPERTIES
  COMPILE_DEFINITIONS CJ_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")

# Each new libjvm.so makes its class archive, from what a small program uses when it starts from an archive
# that holds only the boot layer.
set(training ${CMAKE_CURRENT_BINARY_DIR}/training)
add_custom_command(OUTPUT ${training}/Training.class DEPENDS launcher/share/Training.java
  COMMAND ${JAVAC} -J-XX:TieredStopAtLevel=1 -d ${training} ${CMAKE_CURRENT_SOURCE_DIR}/launcher/share/Training.java)
add_custom_target(training_program DEPENDS ${training}/Training.class)
add_dependencies(jvm training_program)
if(NOT CJ_SANITIZE)
  set(new_vm ${JDK_HOME}/bin/java -XXaltjvm=${CMAKE_LIBRARY_OUTPUT_DIRECTORY} -Xint)
  add_custom_command(TARGET jvm POST_BUILD
    COMMAND ${new_vm} -Xshare:dump -XX:SharedClassListFile=/dev/null
    COMMAND ${new_vm} -XX:DumpLoadedClassList=${training}/least.list -cp ${training} Training
    COMMAND ${new_vm} -XX:DumpLoadedClassList=${training}/common.list -cp ${training} Training common
    COMMAND ${CMAKE_COMMAND} -E cat ${training}/least.list ${training}/common.list > ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/classlist
    COMMAND ${new_vm} -Xshare:dump)
  install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION lib/cjvm
    FILES_MATCHING PATTERN classlist PATTERN *.archive)
endif()

add_executable(cjvm launcher/main.c os/java_home.c)
target_link_libraries(cjvm PRIVATE common ${CMAKE_DL_LIBS})
add_dependencies(cjvm jvm)

# Each instruction must keep a jump of its own, which the processor then predicts on its own.
set_source_files_properties(interp/execute.c PROPERTIES COMPILE_OPTIONS
  "$<$<C_COMPILER_ID:GNU>:-fno-gcse;-fno-tree-vectorize;-fpeel-loops;--param=max-goto-duplication-insns=32>")
set_source_files_properties(interp/intrinsics/arrays.c interp/intrinsics/strings.c PROPERTIES COMPILE_OPTIONS -O3)

add_executable(list_flags launcher/share/main.c runtime/flags.c)
target_link_libraries(list_flags PRIVATE common)
set_target_properties(list_flags PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(man_page ${CMAKE_BINARY_DIR}/share/man/man1/cjvm.1)
set(man_template ${CMAKE_CURRENT_SOURCE_DIR}/launcher/share/cjvm.1.in)
set(flag_docs ${CMAKE_COMMAND} -DLISTER=$<TARGET_FILE:list_flags>)
set(flag_script ${PROJECT_SOURCE_DIR}/cmake/FlagDocs.cmake)
add_custom_command(OUTPUT ${man_page}
  COMMAND ${flag_docs} -DTEMPLATE=${man_template} -DMAN_PAGE=${man_page} -DVERSION=${PROJECT_VERSION} -P ${flag_script}
  DEPENDS list_flags ${man_template} ${flag_script})
add_custom_target(cjvm_manual DEPENDS ${man_page})
add_dependencies(cjvm cjvm_manual)
add_custom_target(cjvm_flag_docs
  COMMAND ${flag_docs} -DMANUAL=${PROJECT_SOURCE_DIR}/docs/cjvm.md -P ${flag_script} DEPENDS list_flags)

install(TARGETS cjvm DESTINATION bin)
install(TARGETS jvm DESTINATION lib/cjvm)
install(FILES ${man_page} DESTINATION share/man/man1)
install(FILES launcher/share/cjvm.bash DESTINATION share/bash-completion/completions RENAME cjvm)
install(FILES launcher/share/_cjvm DESTINATION share/zsh/vendor-completions)
