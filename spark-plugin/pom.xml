<?xml version="1.0" encoding="UTF-8"?>
<!-- CMake runs this, and adds the native library to the jar. The Scala compiler and all that the plugin is compiled
     against are Spark's own jars, in the folder ${spark.jars}. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>firesteel</groupId>
  <artifactId>firesteel-spark</artifactId>
  <version>0.1.0</version>
  <name>Firesteel's plugin for Apache Spark</name>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <build.folder>${project.basedir}/target</build.folder>
  </properties>

  <build>
    <directory>${build.folder}</directory>
    <finalName>firesteel-classes</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <apply executable="${java.home}/bin/java" parallel="true" failonerror="true">
                  <arg value="-XX:TieredStopAtLevel=1"/>
                  <arg value="-cp"/>
                  <arg value="${spark.jars}/*"/>
                  <arg line="scala.tools.nsc.Main -usejavacp -encoding UTF-8 -deprecation -feature -Xlint -Werror -d"/>
                  <arg value="${project.build.outputDirectory}"/>
                  <fileset dir="src/main/scala" includes="**/*.scala"/>
                </apply>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>2.43.0</version>
        <configuration>
          <scala>
            <scalafmt>
              <version>3.8.1</version>
              <file>${project.basedir}/.scalafmt.conf</file>
            </scalafmt>
          </scala>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.2.5</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.1</version>
      </plugin>
    </plugins>
  </build>
</project>
