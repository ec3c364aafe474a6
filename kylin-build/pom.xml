<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kylinmr</groupId>
    <artifactId>kylin-mr</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>
  <artifactId>kylin-build</artifactId>
  <description>The steps of builds and merges, and verify</description>

  <dependencies>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>io.kylinmr</groupId>
      <artifactId>kylin-core-cube</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Every source, store and engine must pass these contracts. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>test-jar</goal></goals>
            <configuration>
              <!-- Even when tests are skipped, their dependencies must resolve. -->
              <skip>false</skip>
              <includes><include>io/kylinmr/build/testing/**</include></includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
