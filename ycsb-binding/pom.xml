<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tegula</groupId>
    <artifactId>tegula-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tegula-ycsb-binding</artifactId>
  <name>Tegula YCSB binding</name>
  <description>The YCSB binding and workloads A-F.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tegula</groupId>
      <artifactId>tegula-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tegula</groupId>
      <artifactId>tegula-compaction</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tegula</groupId>
      <artifactId>tegula-zoned-io</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>site.ycsb</groupId>
      <artifactId>core</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>workloads</directory>
        <targetPath>dev/tegula/ycsb/workloads</targetPath>
      </resource>
    </resources>
    <plugins>
      <!-- The jar for a YCSB distribution's lib folder, which has its own YCSB and HdrHistogram. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <shadedArtifactAttached>true</shadedArtifactAttached>
              <shadedClassifierName>bundle</shadedClassifierName>
              <artifactSet>
                <excludes>
                  <exclude>org.hdrhistogram:*</exclude>
                </excludes>
              </artifactSet>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
