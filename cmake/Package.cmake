# The Debian package. Each program installs its own files.
install(DIRECTORY docs/ DESTINATION share/doc/cjvm)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/cjvm)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cjvm project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Java virtual machine, debugger and heap-dump analyzer")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "cjvm runs Java programs on the class library of an installed OpenJDK.
cjdb debugs any JVM with the commands of gdb.
cjmat finds what holds the memory in an HPROF heap dump.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What the programs load at run time, which dpkg-shlibdeps cannot see: the JDK, and a font for diagrams.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "openjdk-17-jre-headless | openjdk-21-jre-headless | openjdk-25-jre-headless | java17-runtime-headless, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "default-jdk-headless, sqlite3")
set(maintainer_files postinst postrm triggers)
list(TRANSFORM maintainer_files PREPEND ${CMAKE_CURRENT_LIST_DIR}/debian/ OUTPUT_VARIABLE CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/StageDeb.cmake)
include(CPack)
