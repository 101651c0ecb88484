<?xml version="1.0" encoding="UTF-8"?>
<!-- Ant: compiles a program, packs it, runs it from the jar and prints the checksum of its class file. -->
<project name="soak" default="check">
  <target name="compile">
    <delete dir="out"/>
    <mkdir dir="out/classes"/>
    <javac srcdir="${sources}" includes="Soak.java" destdir="out/classes" encoding="UTF-8" debug="true"
           includeantruntime="false"/>
  </target>

  <target name="jar" depends="compile">
    <jar destfile="out/soak.jar" basedir="out/classes">
      <manifest><attribute name="Main-Class" value="Soak"/></manifest>
    </jar>
  </target>

  <target name="check" depends="jar">
    <java jar="out/soak.jar" fork="true" failonerror="true" outputproperty="said"><arg value="0"/></java>
    <unzip src="out/soak.jar" dest="out/unpacked"/>
    <checksum file="out/unpacked/Soak.class" algorithm="SHA-256" property="sum"/>
    <echo message="Soak.class ${sum}: ${said}"/>
  </target>
</project>
