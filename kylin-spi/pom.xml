<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kylinmr</groupId>
    <artifactId>kylin-mr</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>
  <artifactId>kylin-spi</artifactId>
  <description>The interfaces of sources, engines and storage</description>

  <dependencies>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-core-cube</artifactId>
    </dependency>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-job</artifactId>
    </dependency>
  </dependencies>
</project>
