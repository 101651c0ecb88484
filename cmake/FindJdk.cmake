# Sets JDK_HOME: the JDK that supplies jni.h, compiles the tests' programs and serves as their oracle.
find_program(JAVAC javac HINTS $ENV{JAVA_HOME}/bin REQUIRED)
file(REAL_PATH ${JAVAC} javac_path)
cmake_path(GET javac_path PARENT_PATH jdk_bin)
cmake_path(GET jdk_bin PARENT_PATH JDK_HOME)
