package io.kylinmr.storage.hbase;

import static io.kylinmr.metadata.store.MetadataStore.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.reflect.Reflection;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.SchedulerMembership;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.MetadataStoreContract;
import io.kylinmr.spi.storage.SegmentTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
class HBaseMetadataStoreTest extends MetadataStoreContract {
  /** Stands between a store and its table. */
  @FunctionalInterface
  private interface Wire {
    Object pass(Object request, Callable<Object> send) throws Exception;
  }

  private EmbeddedHBase hbase;
  private Connection connection;
  private int tables;

  @BeforeAll
  void start(@TempDir Path home) throws IOException {
    hbase = new EmbeddedHBase(home);
    connection = hbase.connection();
  }

  @AfterAll
  void stop() throws IOException {
    hbase.close();
  }

  @BeforeEach
  void takeANewTable() {
    tables++;
  }

  @Override
  protected MetadataStore open() throws IOException {
    return open("meta:t" + tables, "unused");
  }

  private MetadataStore open(String table, String segmentNamespace) throws IOException {
    return new MetadataTable(settings(table + "@hbase", segmentNamespace)).open(hbase);
  }

  private static Settings settings(String url, String namespace) {
    return Settings.of(
        Map.of(MetadataTable.URL.key(), url, StorageSettings.NAMESPACE.key(), namespace));
  }

  private MetadataStore openThrough(Wire wire) throws IOException {
    open();
    TableName name = TableName.valueOf("meta:t" + tables);
    Table real = connection.getTable(name);
    Table table =
        Reflection.newProxy(
            Table.class,
            (proxy, method, arguments) ->
                arguments == null
                    ? null
                    : wire.pass(arguments[0], () -> method.invoke(real, arguments)));
    Connection wired = Reflection.newProxy(Connection.class, (proxy, method, arguments) -> table);
    return new HBaseMetadataStore(
        Reflection.newProxy(HBase.class, (proxy, method, arguments) -> wired), name);
  }

  @Test
  void oldDeletedRowsAreRemovedAndTheirVersionsDoNotComeBack() throws IOException {
    HBaseMetadataStore store = (HBaseMetadataStore) open();
    store.compareAndSet("job/kept", ABSENT, "kept");
    store.compareAndSet("job/gone", ABSENT, "one");
    store.compareAndSet("job/gone", store.get("job/gone").orElseThrow().version(), "two");
    long old = store.get("job/gone").orElseThrow().version();
    store.delete("job/gone", old);
    assertThat(rows()).containsExactly("job/gone", "job/kept");

    store.removeRowsDeletedBefore(Long.MAX_VALUE);
    store.removeRowsDeletedBefore(Long.MAX_VALUE);
    assertThat(rows()).containsExactly("/removed", "job/kept");
    assertThat(store.compareAndSet("job/gone", old, "stale")).isFalse();
    assertThat(store.compareAndSet("job/gone", ABSENT, "new")).isTrue();
    assertThat(store.get("job/gone").orElseThrow().version()).isGreaterThan(old);
    assertThat(store.list("job")).containsExactly("gone", "kept");
  }

  private List<String> rows() throws IOException {
    try (Table table = connection.getTable(TableName.valueOf("meta:t" + tables));
        ResultScanner rows = table.getScanner(new Scan())) {
      return Streams.stream(rows).map(row -> Bytes.toString(row.getRow())).toList();
    }
  }

  @Test
  void twoSchedulersShareItAndRunEachJobOnce() throws Exception {
    List<String> ran = new CopyOnWriteArrayList<>();
    JobPlanner planner =
        new JobPlanner() {
          @Override
          public JobPlan plan(JobRequest request) {
            return new JobPlan("", List.of(new Step("a", context -> ran.add(request.id()))));
          }

          @Override
          public void discard(JobRequest request) {}
        };
    List<String> ids = List.of("1", "2", "3", "4", "5", "6", "7", "8");
    try (Scheduler first = scheduler("first", planner);
        Scheduler second = scheduler("second", planner)) {
      for (String id : ids) {
        first.submit(new JobRequest(id, "T", id, "p", "c", "A", Map.of(), Map.of()), () -> {});
      }
      for (String id : ids) {
        second.await(id);
        second.drop(id);
      }
      assertThat(first.list()).isEmpty();
    }
    assertThat(ran).containsExactlyInAnyOrderElementsOf(ids);
  }

  private Scheduler scheduler(String name, JobPlanner planner) throws IOException {
    SchedulerMembership sharing =
        new SchedulerMembership(
            name, true, Duration.ofMillis(50), Duration.ofDays(1), same -> same);
    Scheduler scheduler =
        new Scheduler(open(), planner, Settings.DEFAULTS, Clock.systemUTC(), sharing);
    scheduler.recover();
    return scheduler;
  }

  @Test
  void anUnchangedDocumentCostsOneTinyGetAndAnotherServersChangeShowsAtOnce() throws IOException {
    List<Object> answers = new ArrayList<>();
    MetadataStore reader =
        openThrough(
            (request, send) -> {
              answers.add(send.call());
              return Iterables.getLast(answers);
            });
    MetadataStore writer = open();
    writer.compareAndSet("catalog", ABSENT, "one");
    MetadataStore.Entry first = reader.get("catalog").orElseThrow();
    answers.clear();

    assertThat(reader.get("catalog")).containsSame(first);
    assertThat(((Result) Iterables.getOnlyElement(answers)).listCells())
        .map(cell -> CellUtil.cloneValue(cell).length)
        .containsExactly(16);

    writer.compareAndSet("catalog", first.version(), "two");
    MetadataStore.Entry second = reader.get("catalog").orElseThrow();
    assertThat(second.content()).isEqualTo("two");
    writer.delete("catalog", second.version());
    assertThat(reader.get("catalog")).isEmpty();
  }

  @Test
  void aSwapThatWasSentTwiceSaysThatItTookEffect() throws IOException {
    AtomicInteger writesBetween = new AtomicInteger();
    MetadataStore other = open();
    MetadataStore store =
        openThrough(
            (request, send) -> {
              if (request instanceof CheckAndMutate) {
                send.call();
                for (int i = 0; i < writesBetween.get(); i++) {
                  other.compareAndSet("a", versionIn(other), "later");
                }
              }
              return send.call();
            });
    assertThat(store.compareAndSet("a", ABSENT, "mine")).isTrue();
    assertThat(store.delete("a", versionIn(other))).isTrue();

    writesBetween.set(DocumentRow.WRITES_KEPT - 1);
    assertThat(store.compareAndSet("a", ABSENT, "mine")).isTrue();
    writesBetween.incrementAndGet();
    assertThatThrownBy(() -> store.compareAndSet("a", versionIn(other), "mine"))
        .hasMessageContaining("whether 'a' was saved");
  }

  @Test
  void aSwapThatLostToTheSameContentSaysThatItFailed() throws IOException {
    MetadataStore other = open();
    MetadataStore store =
        openThrough(
            (request, send) -> {
              if (request instanceof CheckAndMutate) {
                other.compareAndSet("a", ABSENT, "same");
              }
              return send.call();
            });
    assertThat(store.compareAndSet("a", ABSENT, "same")).isFalse();
  }

  private static long versionIn(MetadataStore store) throws IOException {
    return store.get("a").map(MetadataStore.Entry::version).orElse(ABSENT);
  }

  @Test
  void readsFormatOneAndNamesADamagedDocument() throws IOException {
    MetadataStore store = open();
    byte[] family = Bytes.toBytes("d");
    HexFormat hex = HexFormat.of();
    try (Table table = connection.getTable(TableName.valueOf("meta:t" + tables))) {
      for (Map.Entry<String, String> tail :
          Map.of("whole", "43bfa6a302000000", "damaged", "43bfa6a402000000").entrySet()) {
        String checksum = tail.getKey().equals("whole") ? "ca72d2cd" : "f82e9155";
        table.put(
            new Put(Bytes.toBytes(tail.getKey()))
                .addColumn(
                    family,
                    Bytes.toBytes("head"),
                    hex.parseHex("000000000000000700000002" + checksum))
                .addColumn(family, Bytes.toBytes("0"), hex.parseHex("1f8b0800000000000003abae0500"))
                .addColumn(family, Bytes.toBytes("1"), hex.parseHex(tail.getValue())));
      }
    }
    assertThat(store.get("whole")).contains(new MetadataStore.Entry("{}", 7));
    assertThatThrownBy(() -> store.get("damaged"))
        .hasMessageContaining("'damaged' of the HBase table meta:t%d is damaged", tables);
  }

  @ParameterizedTest
  @CsvSource({
    "first:kylin_metadata, OTHER",
    "second:KYLIN_7QX2ZP09AB, OTHER",
    "third:PREFIXED_7QX2ZP09AB, KYLIN_HOST"
  })
  void kylinsTablesAndNamespacesAreLeftAlone(String kylins, String tag) throws IOException {
    TableName name = create(kylins, tag, "kylin_metadata");

    assertThatThrownBy(() -> open(kylins, "unused"))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll(kylins, "kylin.metadata.url", "metastore.sh backup", "apply");
    assertThatThrownBy(() -> open("never", name.getNamespaceAsString()))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll(kylins, "kylin.storage.hbase.namespace", "apply");
    Settings beside = settings("never@hbase", name.getNamespaceAsString());
    SegmentTable segment = new SegmentTable("id", 1, List.of(), beside);
    assertThatThrownBy(() -> new HBaseStorage(hbase, "ours", beside).createTable(segment))
        .hasMessageContaining(kylins);
    try (Admin admin = connection.getAdmin()) {
      assertThat(admin.listTableNamesByNamespace(name.getNamespaceAsString()))
          .containsExactly(name);
      assertThat(admin.tableExists(TableName.valueOf("never"))).isFalse();
    }
  }

  @Test
  void ourOwnTablesAndOtherProgramsAreNotTakenForKylins() throws IOException {
    create("mixed:KYLIN_7QX2ZP09AB", HBaseStorage.INSTALLATION_TAG, "another");
    create("mixed:orders", "OTHER", "");
    create("mixed:kylin_metadata", MetadataTable.TAG, "2");

    assertThat(open("mixed:ours", "mixed").compareAndSet("a", ABSENT, "")).isTrue();
    assertThatThrownBy(() -> open("mixed:kylin_metadata", "mixed"))
        .hasMessageContaining("format version 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"meta", "hbase:meta@hbase", "a b@hbase", "m@jdbc,password=hunter2"})
  void anotherKindOfUrlIsRefusedUnquoted(String url) {
    assertThatThrownBy(() -> new MetadataTable(settings(url, "default")))
        .hasMessageContaining("NAME@hbase")
        .hasMessageNotContaining("hunter2");
  }

  private TableName create(String table, String tag, String value) throws IOException {
    TableName name = TableName.valueOf(table);
    try (Admin admin = connection.getAdmin()) {
      Namespaces.create(admin, name.getNamespaceAsString());
      admin.createTable(
          TableDescriptorBuilder.newBuilder(name)
              .setValue(tag, value)
              .setColumnFamily(ColumnFamilyDescriptorBuilder.of("f"))
              .build());
    }
    return name;
  }
}
