<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module of the product: Spark gets the libraries that it asks for itself. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.kylinmr</groupId>
  <artifactId>test-spark</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Fetches the jars that make this folder a SPARK_HOME for the tests and the benchmarks</description>

  <properties>
    <spark.version>3.5.5</spark.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>${spark.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-yarn_2.12</artifactId>
      <version>${spark.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <outputDirectory>${project.build.directory}/jars</outputDirectory>
              <excludeArtifactIds>rocksdbjni</excludeArtifactIds>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
