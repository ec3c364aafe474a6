<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kylinmr</groupId>
    <artifactId>kylin-mr</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>
  <artifactId>kylin-storage-hbase</artifactId>
  <description>Segments and metadata in HBase, embedded or on a cluster</description>

  <dependencies>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-hadoop</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-server</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-mapreduce</artifactId>
    </dependency>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-engine-mr</artifactId>
      <scope>test</scope>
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
  </dependencies>
</project>
