package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** An old metastore on loopback, from the jars that the profile {@code metastores} has fetched. */
final class MetastoreProcess implements Closeable {
  private static final Path JARS =
      Path.of(System.getProperty("kylin.test.root"), "kylin-server/target/metastores");

  private final Process process;
  private final TSocket socket;
  private final int port;

  MetastoreProcess(String version, Path warehouse, Path folder) throws Exception {
    assertThat(JARS.resolve(version)).as("Run this test with -Pmetastores").isDirectory();
    Path classes =
        Path.of(MetastoreMain.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                String.join(
                    File.pathSeparator,
                    JARS.resolve(version) + "/*",
                    JARS.resolve("common") + "/*",
                    classes.toString()),
                MetastoreMain.class.getName(),
                "javax.jdo.option.ConnectionURL=jdbc:derby:memory:metastore;create=true",
                "datanucleus.connectionPoolingType=None",
                "datanucleus.schema.autoCreateAll=true",
                "hive.metastore.schema.verification=false",
                "hive.metastore.try.direct.sql=false",
                "hive.metastore.warehouse.dir=" + warehouse));
    if (version.startsWith("3")) {
      // Its defaults name classes of Hive's compiler.
      String own = "org.apache.hadoop.hive.metastore.";
      command.add("metastore.expression.proxy=" + own + "DefaultPartitionExpressionProxy");
      command.add("metastore.task.threads.always=" + own + "events.EventCleanerTask");
    }
    Path log = JARS.resolve(version + ".log");
    process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile()).start();
    String line = process.inputReader().readLine();
    assertThat(line).as(Files.readString(log)).isNotNull();
    port = Integer.parseInt(line);
    socket = new TSocket("127.0.0.1", port);
    socket.open();
  }

  String uri() {
    return "thrift://127.0.0.1:" + port;
  }

  /** Its own calls, with nothing of ours in between. */
  ThriftHiveMetastore.Iface thrift() {
    return new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
  }

  @Override
  public void close() {
    socket.close();
    process.destroyForcibly().onExit().join();
  }
}
