package io.kylinmr.rest;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Apache Kylin's published JDBC drivers, each of which sees only itself, JAXB and the JDK. */
enum StockDriver {
  V2("2.6.3"),
  V3("3.1.3");

  private final List<Path> jars;
  private Driver driver;

  StockDriver(String version) {
    Path folder = TestServer.ROOT.resolve("kylin-server/target/jdbc");
    jars =
        List.of(
            folder.resolve("kylin-jdbc-" + version + ".jar"), folder.resolve("jaxb-api-2.3.1.jar"));
  }

  static String url(TestServer server, String project) {
    return "jdbc:kylin://%s:%s/%s".formatted(server.base.getHost(), server.base.getPort(), project);
  }

  String classPath() {
    return jars.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  synchronized Connection connect(String url, Map<String, String> settings) throws Exception {
    if (driver == null) {
      URL[] urls = {jars.get(0).toUri().toURL(), jars.get(1).toUri().toURL()};
      ClassLoader own = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
      driver =
          (Driver) own.loadClass("org.apache.kylin.jdbc.Driver").getConstructor().newInstance();
    }
    Properties properties = new Properties();
    properties.putAll(settings);
    return driver.connect(url, properties);
  }
}
