cmake_minimum_required(VERSION 3.21)
project(cjvm VERSION 0.1.0 LANGUAGES C ASM)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The build tree has the shape of an installation, so the programs find each other the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/cjvm)

add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_GNU_SOURCE CJ_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

set(CJ_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
if(CJ_SANITIZE)
  add_compile_options(-fsanitize=${CJ_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CJ_SANITIZE})
  # ThreadSanitizer does not model fences, and GCC says so at each one.
  add_compile_options($<$<COMPILE_LANG_AND_ID:C,GNU>:-Wno-tsan>)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/FindJdk.cmake)
include(CTest)

foreach(part common heapdump analyzer debugger vm)
  add_subdirectory(${part})
endforeach()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
include(cmake/Package.cmake)
