package io.kylinmr.server.build;

import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.stream.Stream;
import org.apache.thrift.TProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Runs the metastore of Hive 2.3 or 3.1 that is on the class path, until its input ends, and prints
 * its port. Their own main would listen on every interface. The arguments are settings.
 */
public final class MetastoreMain {
  private static final String HIVE = "org.apache.hadoop.hive.";

  private MetastoreMain() {}

  public static void main(String[] settings) throws Exception {
    Stream.of(settings)
        .map(pair -> pair.split("=", 2))
        .forEach(pair -> System.setProperty(pair[0], pair[1]));
    Object handler = handler();
    TProcessor processor =
        (TProcessor)
            Class.forName(HIVE + "metastore.api.ThriftHiveMetastore$Processor")
                .getConstructor(Class.forName(HIVE + "metastore.api.ThriftHiveMetastore$Iface"))
                .newInstance(handler);
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    TThreadPoolServer server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(socket)).processor(processor));
    new Thread(server::serve).start();
    System.out.println(socket.getLocalPort());
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }

  /** By reflection, since this class is compiled against Hive 4. */
  private static Object handler() throws ReflectiveOperationException {
    Object conf;
    try {
      conf =
          Class.forName(HIVE + "metastore.conf.MetastoreConf")
              .getMethod("newMetastoreConf")
              .invoke(null);
    } catch (ClassNotFoundException hive2) {
      conf = Class.forName(HIVE + "conf.HiveConf").getConstructor().newInstance();
    }
    Constructor<?> base =
        Stream.of(Class.forName(HIVE + "metastore.HiveMetaStore$HMSHandler").getConstructors())
            .filter(any -> any.getParameterCount() == 3)
            .findFirst()
            .orElseThrow();
    return Class.forName(HIVE + "metastore.RetryingHMSHandler")
        .getMethod(
            "getProxy",
            base.getParameterTypes()[1],
            Class.forName(HIVE + "metastore.IHMSHandler"),
            boolean.class)
        .invoke(null, conf, base.newInstance("test", conf, false), false);
  }
}
