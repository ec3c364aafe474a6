package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A folder of settings whose site jars have a codec, a SerDe and a file system, and a jar that
 * clashes with ours. Its cube reads from that file system, and only Hive reads its other table.
 */
record ExampleSite(Path folder) {
  static final String CODECS = "com.hadoop.compression.lzo.LzoCodec,example.PackedCodec";
  static final String HOOK = "org.apache.atlas.hive.hook.HiveHook";
  static final String JAR = "example, #1.jar";
  static final String CUBE = "far";
  static final String HIVE_QUERY = "select sum(n) total from site.packed";

  private static final String SOURCE =
      """
      package example;
      import java.io.IOException;
      import java.net.URI;
      import org.apache.hadoop.fs.*;
      public class""";
  private static final Map<String, String> CLASSES =
      Map.of(
          "PackedCodec",
          """
          extends org.apache.hadoop.io.compress.DefaultCodec {
            public String getDefaultExtension() { return ".pk"; }
          }""",
          "Rows",
          """
          extends org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe {
            public Rows() throws Exception {}
          }""",
          "FarFiles",
          """
          extends RawLocalFileSystem {
            public String getScheme() { return "far"; }
            public URI getUri() { return URI.create("far:///"); }
            public FileStatus getFileStatus(Path path) throws IOException {
              FileStatus it = super.getFileStatus(path);
              return new FileStatus(
                  it.getLen(), it.isDirectory(), 1, 1 << 20, it.getModificationTime(), it.getPath());
            }
          }""");

  static ExampleSite in(Path folder) throws IOException {
    ExampleSite site = new ExampleSite(folder);
    Files.createDirectories(site.jars());
    Files.writeString(site.conf().resolve("kylin.properties"), "");
    Path classes = folder.resolve("classes");
    String ours = Shell.ROOT.resolve("kylin-dist/target/kylin-dist.jar").toString();
    Stream.Builder<Object> javac = Stream.builder();
    Stream.of("-proc:none", "-nowarn", "-cp", ours, "-d", classes).forEach(javac);
    for (Map.Entry<String, String> type : CLASSES.entrySet()) {
      javac.add(
          write(
              folder.resolve(type.getKey() + ".java"),
              String.join(" ", SOURCE, type.getKey(), type.getValue())));
    }
    tool("javac", javac.build().toArray());
    write(classes.resolve("META-INF/services/org.apache.hadoop.fs.FileSystem"), "example.FarFiles");
    tool("jar", "cf", site.jars().resolve(JAR), "-C", classes, ".");
    site.addJar(
        "guava-1.0.jar",
        "com/google/common/base/Preconditions.class",
        "org/apache/hadoop/conf/Configuration.class");
    return site;
  }

  /** Runs one of the JDK's. */
  static void tool(String name, Object... arguments) {
    String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, words))
        .isZero();
  }

  static Path write(Path file, String text) throws IOException {
    MoreFiles.createParentDirectories(file);
    return Files.writeString(file, text);
  }

  Path conf() {
    return folder.resolve("conf");
  }

  Path jars() {
    return conf().resolve("site-jars");
  }

  /** Its entries are empty, so whatever loads one fails. */
  Path addJar(String name, String... entries) throws IOException {
    Path jar = jars().resolve(name);
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
      for (String entry : entries) {
        zip.putNextEntry(new ZipEntry(entry));
      }
    }
    return jar;
  }

  void install(Shell shell) throws IOException, InterruptedException {
    write(folder.resolve("far/rows"), "a,1\nb,2\na,4\n");
    Files.createDirectory(folder.resolve("packed"));
    try (OutputStream out =
        new DeflaterOutputStream(Files.newOutputStream(folder.resolve("packed/rows.pk")))) {
      out.write("10\n20\n".getBytes(UTF_8));
    }
    shell.run(
        "hive",
        "-e",
        """
        create database site;
        create external table site.far (k string, n int)
          row format delimited fields terminated by ',' location 'far://%1$s/far';
        create external table site.packed (n int)
          row format serde 'example.Rows' location 'far://%1$s/packed'"""
            .formatted(folder));
    Path definitions = folder.resolve("definitions");
    write(definitions.resolve("model.json"), "{\"name\": \"far\", \"fact_table\": \"SITE.FAR\"}");
    write(
        definitions.resolve("cube.json"),
        """
        {"name": "far", "model_name": "far", "dimensions": ["K"], "measures": ["SUM(N)"]}""");
    write(
        definitions.resolve("table.json"),
        """
        {"database": "SITE", "name": "FAR", "columns": [
          {"id": "1", "name": "K", "datatype": "string"}, {"id": "2", "name": "N", "datatype": "int"}]}""");
    shell.run("apply", definitions, "--project", Orders.PROJECT);
  }

  /** Once the cube has been built. */
  static void assertAnswers(Shell shell) throws IOException, InterruptedException {
    assertThat(Orders.query(shell, "select k, sum(n) from site.far group by k order by k"))
        .containsExactly(List.of("a", "5"), List.of("b", "2"));
    assertThat(shell.run("hive", "-e", HIVE_QUERY, "--format=csv").lines())
        .containsExactly("total", "30");
  }
}
