<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kylinmr</groupId>
    <artifactId>kylin-mr</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>
  <artifactId>kylin-postgres</artifactId>
  <description>PostgreSQL's protocol and system catalog</description>

  <dependencies>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-service</artifactId>
    </dependency>
  </dependencies>
</project>
