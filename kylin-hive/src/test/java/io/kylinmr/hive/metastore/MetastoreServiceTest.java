package io.kylinmr.hive.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.ConflictException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.GetAllFunctionsResponse;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Against servers that have only some calls. OldMetastoresIT has the real ones. */
class MetastoreServiceTest {
  private interface Answer {
    Object to(Object[] arguments) throws Exception;
  }

  private final AtomicBoolean hangUp = new AtomicBoolean();
  private TThreadPoolServer server;

  /** {@code answers} has what each call returns or throws. Any other call is unknown. */
  private HiveConf serve(Map<String, Object> answers) throws Exception {
    InvocationHandler calls =
        (proxy, method, arguments) -> {
          if (hangUp.getAndSet(false)) {
            throw new TTransportException();
          }
          Object answer =
              answers.getOrDefault(
                  method.getName(),
                  new TApplicationException(TApplicationException.UNKNOWN_METHOD));
          if (answer instanceof Exception failure) {
            throw failure;
          } else if (answer instanceof Answer computed) {
            return computed.to(arguments);
          }
          return answer;
        };
    ThriftHiveMetastore.Iface handler =
        (ThriftHiveMetastore.Iface)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ThriftHiveMetastore.Iface.class},
                calls);
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(socket))
                .processor(new ThriftHiveMetastore.Processor<>(handler)));
    new Thread(server::serve).start();
    HiveConf conf = new HiveConf();
    conf.set("hive.metastore.uris", "thrift://127.0.0.1:" + socket.getLocalPort());
    return conf;
  }

  @AfterEach
  void stop() {
    server.stop();
  }

  @Test
  void hive1IsRefusedByName() throws Exception {
    HiveConf conf = serve(Map.of("getVersion", "3.0"));

    assertThatThrownBy(() -> new MetastoreService().adapt(conf))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll("thrift://127.0.0.1", "Hive 1.x", "2.3, 3.1 or 4.0");
  }

  @Test
  void soIsAnEarlyHive2() throws Exception {
    HiveConf conf =
        serve(Map.of("getVersion", "3.0", "get_all_functions", new GetAllFunctionsResponse()));

    assertThatThrownBy(() -> new MetastoreService().adapt(conf))
        .hasMessageContaining("Hive 2.0 to 2.2");
  }

  @Test
  void hive4NeedsNoAdapter() throws Exception {
    HiveConf conf = serve(Map.of("getVersion", "4.0.1"));

    assertThat(new MetastoreService().adapt(conf)).isSameAs(conf);
  }

  @Test
  void aMissingCallFailsByNameAndALostConnectionIsOpenedAgain() throws Exception {
    HiveConf conf =
        serve(
            Map.of(
                "getVersion",
                "3.0",
                "get_table_req",
                new NoSuchObjectException(),
                "get_databases",
                List.of("shop")));

    try (HiveMetaStoreClient client = new HiveMetaStoreClient(new MetastoreService().adapt(conf))) {
      assertThatThrownBy(() -> client.getAllTables("shop"))
          .isInstanceOf(MetaException.class)
          .hasMessageContaining("get_all_tables cannot be made to a metastore of Hive 2.3");
      hangUp.set(true);
      assertThat(client.getAllDatabases()).containsExactly("shop");
      assertThat(hangUp).isFalse();
    }
  }

  @Test
  void aReplyThatComesTooLateIsNotTakenForTheNextOne() throws Exception {
    CountDownLatch givenUp = new CountDownLatch(1);
    Answer tables =
        arguments -> {
          if (arguments[0].equals("slow")) {
            givenUp.await();
          }
          return List.of("of_" + arguments[0]);
        };
    HiveConf conf =
        serve(
            Map.of(
                "getVersion",
                "3.0",
                "get_table_req",
                new NoSuchObjectException(),
                "get_all_tables",
                tables));
    conf.set("hive.metastore.client.socket.timeout", "3s");
    try (HiveMetaStoreClient client = new HiveMetaStoreClient(new MetastoreService().adapt(conf))) {
      assertThatThrownBy(() -> client.getAllTables("slow")).hasMessageContaining("timed out");
      givenUp.countDown();
      assertThat(client.getAllTables("quick")).containsExactly("of_quick");
    }
  }
}
