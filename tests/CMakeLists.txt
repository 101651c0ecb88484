pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC common PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${CMAKE_BINARY_DIR}" JDK_HOME="${JDK_HOME}")

# Makes a cmocka program of each test_*.c in the calling folder; its other C files are shared by them.
# The tests are named PREFIX.name, and the target PREFIX_tests builds them all.
function(add_cmocka_tests prefix)
  cmake_parse_arguments(arg "" "" "LIBRARIES;DEPENDS" ${ARGN})
  file(GLOB tests CONFIGURE_DEPENDS test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS *.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  set(libraries test_support ${arg_LIBRARIES})
  if(helpers)
    add_library(${prefix}_helpers STATIC ${helpers})
    target_link_libraries(${prefix}_helpers PUBLIC ${libraries})
    set(libraries ${prefix}_helpers)
  endif()
  add_custom_target(${prefix}_tests)
  foreach(file ${tests})
    string(REGEX REPLACE ".*/test_(.*)\\.c" "${prefix}.\\1" name ${file})
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE ${libraries})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
    if(arg_DEPENDS)
      add_dependencies(${name} ${arg_DEPENDS})
    endif()
    add_dependencies(${prefix}_tests ${name})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/tests)
  endforeach()
endfunction()

# Leaves out the calling suite unless these files, from packages/test.txt, are there to compile it against.
macro(suite_needs)
  foreach(needed ${ARGN})
    if(NOT EXISTS ${needed})
      message(STATUS "Leaving out the tests in ${CMAKE_CURRENT_SOURCE_DIR}: there is no ${needed}")
      return()
    endif()
  endforeach()
endmacro()

# Compiles programs/SET/**/*.java into BUILD_DIR/tests/programs/SET, as the target SET_programs.
# Further arguments go to javac.
function(add_java_programs set)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/programs/${set}/*.java)
  set(classes ${CMAKE_BINARY_DIR}/tests/programs/${set})
  add_custom_command(OUTPUT ${classes}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${JAVAC} -J-XX:TieredStopAtLevel=1 -g -encoding UTF-8 -d ${classes} ${ARGN} ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${classes}.stamp
    DEPENDS ${sources} COMMENT "Compiling the ${set} programs")
  add_custom_target(${set}_programs ALL DEPENDS ${classes}.stamp)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS unit/*/CMakeLists.txt e2e/*/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(fuzz)
