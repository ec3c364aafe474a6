<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module of the product: an old HBase gets the libraries that it asks for itself, Hadoop 2 among them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.kylinmr</groupId>
  <artifactId>kylin-old-hbase</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Writes the class path of the HBase that hbase.version names, for OldHBaseIT</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-server</artifactId>
      <version>${hbase.version}</version>
      <exclusions>
        <exclusion><groupId>jdk.tools</groupId><artifactId>*</artifactId></exclusion>
        <!-- It asks for a range of versions that has snapshots. -->
        <exclusion><groupId>org.glassfish</groupId><artifactId>javax.el</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <outputFile>${project.build.directory}/${hbase.version}.classpath</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
