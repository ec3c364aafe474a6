<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kylinmr</groupId>
    <artifactId>kylin-mr</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>
  <artifactId>kylin-engine-mr</artifactId>
  <description>The build engine that runs on MapReduce</description>

  <dependencies>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-build</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-hadoop</artifactId>
    </dependency>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-core-cube</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-core-metadata</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-build</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
