<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- The jars of the one-machine cluster that tests and benchmarks start. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>termsift</groupId>
  <artifactId>test-cluster</artifactId>
  <version>1</version>
  <properties>
    <hadoop.version>3.4.2</hadoop.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minicluster</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-streaming</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
  </dependencies>
</project>
