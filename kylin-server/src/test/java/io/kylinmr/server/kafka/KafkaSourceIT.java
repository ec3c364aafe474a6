package io.kylinmr.server.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Throwables;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.MessageFormat;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.query.filter.FilterFormulas;
import io.kylinmr.source.kafka.KafkaSettings;
import io.kylinmr.source.kafka.KafkaSource;
import io.kylinmr.source.kafka.KafkaTopics;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.MessageReader;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.stream.MissingMessagesException;
import io.kylinmr.spi.stream.SplitReport;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.broker.TrialTopic;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The source on a real broker, without a cube. Each good message is a number. */
@Timeout(120)
@ExtendWith(SharedBroker.Resolver.class)
class KafkaSourceIT {
  private static final Duration WAIT = Duration.ofMillis(50);
  private static final Column N = new Column("N", DataType.BIGINT);

  private final SharedBroker shared;
  private final TrialBroker broker;
  private KafkaSource source = new KafkaSource(Settings.DEFAULTS, new FilterFormulas());
  private @TempDir Path folder;
  private SharedFolder work;

  KafkaSourceIT(SharedBroker shared) {
    this.shared = shared;
    broker = shared.broker();
  }

  @BeforeEach
  void makeWorkFolder() {
    work = EmbeddedHadoop.workspace(folder).workFolder(UUID.randomUUID().toString());
  }

  private Table table(String topic) {
    return table(topic, broker.address(), 30_000, 1000);
  }

  private static Table table(String topic, String address, int timeout, int splitRows) {
    MessageFormat format = new MessageFormat("ts", "", TimeUnit.MILLISECONDS, "_", false, Map.of());
    return new Topic(topic, List.of(address), timeout, splitRows, format)
        .asTable(TableName.parse("T"), List.of(N), ZoneOffset.UTC);
  }

  private static FlatTable flat(Table table, Extent extent) {
    Model model = new Model("m", "T", table, List.of(), "", false, null);
    List<ColumnRef> columns = List.of(new ColumnRef("T", N.name(), N.type()));
    return new FlatTable(
        "id", model, columns, extent, List.of(), List.of(), Settings.DEFAULTS, List.of());
  }

  private static List<Long> numbers(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  private static List<String> messages(long from, long to) {
    return numbers(from, to).stream().map("{\"n\": %d}"::formatted).toList();
  }

  private static void addRows(RowBatch batch, List<Long> to) {
    for (int row = 0; row < batch.size(); row++) {
      to.add((Long) batch.column(0).get(row));
    }
  }

  private OffsetRange all(Table table) throws Exception {
    StreamSource.Bounds bounds = source.bounds(table);
    return new OffsetRange(bounds.earliest(), bounds.latest());
  }

  private TaskInput<RowBatch> input(Table table, OffsetRange range) throws IOException {
    SplitReport.clear(work);
    return source.factRows(flat(table, range), work).input();
  }

  private List<Long> build(Table table, OffsetRange range) throws Exception {
    TaskInput<RowBatch> input = input(table, range);
    return runTasks(input, input.secrets());
  }

  private List<Long> runTasks(TaskInput<RowBatch> input, Map<String, String> secrets)
      throws Exception {
    TaskContext task =
        new TaskContext() {
          @Override
          public String setting(String key) {
            return input.settings().get(key);
          }

          @Override
          public String secret(String key) {
            return secrets.get(key);
          }

          @Override
          public Folder folderAt(String location) {
            return work.child(Path.of(location).getFileName().toString());
          }
        };
    List<Long> rows = new ArrayList<>();
    for (Split split : input.splits(1L << 40)) {
      try (SplitReader.Records<RowBatch> records =
          input.reader().getConstructor().newInstance().open(split.descriptor(), task)) {
        for (RowBatch batch = records.next(); batch != null; batch = records.next()) {
          addRows(batch, rows);
        }
      }
    }
    return rows;
  }

  /** Polls until the reader has reached the topic's end. */
  private List<Long> catchUp(MessageReader reader, Table table) throws Exception {
    TopicOffsets end = source.bounds(table).latest();
    List<Long> rows = new ArrayList<>();
    MessageReader.Batch batch;
    do {
      batch = reader.poll(WAIT);
      addRows(batch.rows(), rows);
    } while (!batch.reached().reaches(end));
    return rows;
  }

  @Test
  void tasksReadEachCommittedMessageOnceWhereverTheirSplitsEnd() throws Exception {
    TrialTopic topic = broker.createTopic("mixed", 2);
    topic.send(messages(0, 6));
    topic.begin(messages(100, 120)).abort();
    topic.begin(messages(6, 10)).commit();
    topic.sendMessages(
        List.of(new TrialTopic.Message(0, "key", null), new TrialTopic.Message(1, null, "{oops")));
    topic.begin(messages(200, 204)).abort();
    TrialTopic.Transaction open = topic.begin(messages(10, 12));
    topic.send(messages(12, 14));
    Table table = table("mixed", broker.address(), 30_000, 4);
    OffsetRange range = all(table);
    open.commit();

    assertThat(input(table, range).splits(1L << 40)).hasSizeGreaterThan(8);
    assertThat(build(table, range)).containsExactlyInAnyOrderElementsOf(numbers(0, 10));
    SplitReport report = SplitReport.sumOf(work);
    assertThat(report.offsets()).isEqualTo(range.length());
    assertThat(report.kept())
        .containsExactly(new BadMessage(1, 17, "It is not valid JSON, at byte 2.", "{oops"));
    assertThat(build(table, new OffsetRange(range.end(), source.bounds(table).latest())))
        .containsExactlyInAnyOrderElementsOf(numbers(10, 14));
  }

  @Test
  void everyCodecIsReadAndASampleIsSpreadOverTheTopic() throws Exception {
    TrialTopic topic = broker.createTopic("codecs", 1);
    int sent = 0;
    for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
      try (Producer<byte[], byte[]> producer = topic.producer(Map.of("compression.type", codec))) {
        for (String message : messages(sent, sent += 1500)) {
          producer.send(new ProducerRecord<>("codecs", message.getBytes(UTF_8)));
        }
      }
    }
    Table table = table("codecs");
    List<Long> sample = new ArrayList<>();
    double chance =
        source.sample(
            TableScan.ofAll("id", table, Settings.DEFAULTS), 750, batch -> addRows(batch, sample));

    assertThat(build(table, all(table))).isEqualTo(numbers(0, sent));
    assertThat(sample).doesNotHaveDuplicates().hasSizeBetween(700, 800);
    assertThat(sample.size() / chance).isCloseTo(sent, within(0.01));
    assertThat(sample).filteredOn(n -> n < 3750).hasSizeBetween(350, 400);
  }

  @Test
  void aRangeThatCompactionHasEmptiedEnds() throws Exception {
    TrialTopic topic =
        broker.createTopic(
            "emptied",
            1,
            Map.of(
                "cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
    Table table = table("emptied");
    topic.sendMessages(
        messages(0, 20).stream().map(text -> new TrialTopic.Message(0, "key", text)).toList());
    OffsetRange first = all(table);
    while (!build(table, first).isEmpty()) {
      topic.sendMessages(List.of(new TrialTopic.Message(0, "key", "{\"n\": 99}")));
      Thread.sleep(100);
    }

    assertThat(SplitReport.sumOf(work).offsets()).isEqualTo(20);
    assertThat(build(table, all(table))).containsOnly(99L);
  }

  @Test
  void compactionRetentionAndMarkersAreNoCutsUnderANewLeader() throws Exception {
    Map<String, String> compact =
        Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0");
    TrialTopic cleaned = broker.createTopic("cleaned", 1, compact);
    TrialTopic expired = broker.createTopic("expired", 1);
    TrialTopic marked = broker.createTopic("marked", 1);
    List<TrialTopic.Message> again = List.of(new TrialTopic.Message(0, "key", "{\"n\": 99}"));
    cleaned.sendMessages(again);
    expired.send(messages(0, 3));
    marked.begin(messages(0, 3)).commit();
    marked.begin(messages(3, 6)).abort();
    Map<Table, OffsetRange> read = new HashMap<>();
    for (String name : List.of("cleaned", "expired", "marked")) {
      read.put(table(name), all(table(name)));
    }

    broker.kill();
    broker.restart();
    expired.send(messages(3, 6));
    expired.dropBefore(0, 3);
    marked.send(messages(6, 9));
    while (!build(table("cleaned"), read.get(table("cleaned"))).isEmpty()) {
      cleaned.sendMessages(again);
      Thread.sleep(100);
    }

    for (Table table : read.keySet()) {
      TopicOffsets end = read.get(table).end();
      StreamSource.Bounds bounds = source.bounds(table, Optional.of(end));
      assertThat(bounds.latest().epochs().get(0)).isGreaterThan(end.epochs().get(0));
      assertThat(bounds.cuts()).isEmpty();
      try (MessageReader reader = source.follow(flat(table, Untimed.WHOLE)).from(end)) {
        assertThat(catchUp(reader, table)).isNotEmpty();
      }
    }
  }

  @Test
  void aFollowerTakesInNewPartitionsAndOutlastsARestartOfTheBroker() throws Exception {
    TrialTopic topic = broker.createTopic("followed", 1);
    Table table = table("followed");
    topic.send(messages(0, 3));
    TopicOffsets from = source.bounds(table).earliest().with(0, 1).withBase(50);
    StreamSource.Follower follower = source.follow(flat(table, Untimed.WHOLE));
    try (MessageReader reader = follower.from(from)) {
      assertThat(catchUp(reader, table)).isEqualTo(numbers(1, 3));
      topic.growTo(2);
      topic.send(messages(3, 7));
      topic.begin(messages(100, 104)).abort();
      assertThat(catchUp(reader, table)).containsExactlyInAnyOrderElementsOf(numbers(3, 7));
      from = reader.poll(WAIT).reached();
      broker.kill();
      broker.restart();
      topic.send(messages(7, 9));
      assertThat(catchUp(reader, table)).containsExactlyInAnyOrderElementsOf(numbers(7, 9));
      assertThat(reader.poll(WAIT).reached().base()).isEqualTo(50);

      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> reader.poll(WAIT)).isInstanceOf(InterruptedException.class);
    }
    try (MessageReader reader = follower.from(from)) {
      assertThat(catchUp(reader, table)).containsExactlyInAnyOrderElementsOf(numbers(7, 9));
    }
  }

  private static void pollUntilItFails(StreamSource.Follower follower, TopicOffsets from)
      throws Exception {
    try (MessageReader reader = follower.from(from)) {
      pollUntilItFails(reader);
    }
  }

  private static void pollUntilItFails(MessageReader reader) throws Exception {
    while (true) {
      assertThat(reader.poll(WAIT).rows().size()).isZero();
    }
  }

  @Test
  void aPartitionThatWasCutBackStopsItsFollowersThoughItHasGrownAgain() throws Exception {
    TrialTopic topic = broker.createTopic("truncated", 1);
    Table table = table("truncated");
    FlatTable flat = flat(table, Untimed.WHOLE);
    topic.send(messages(0, 3));
    Path log = shared.folder().resolve("broker/data/truncated-0/00000000000000000000.log");
    byte[] kept = Files.readAllBytes(log);
    topic.send(messages(3, 6));
    OffsetRange read = all(table);
    StreamSource.Follower running = source.follow(flat);
    StreamSource.Follower reconnecting = source.follow(flat);
    StreamSource.Follower late = source.follow(flat);
    try (MessageReader reader = reconnecting.from(read.start())) {
      assertThat(catchUp(reader, table)).isEqualTo(numbers(0, 6));
    }
    String cut = "partition 0 went back to offset 3, but the cube has read it up to 6";

    try (MessageReader reader = running.from(read.start())) {
      assertThat(catchUp(reader, table)).isEqualTo(numbers(0, 6));
      broker.kill();
      Files.write(log, kept);
      broker.restart();
      assertThatThrownBy(() -> pollUntilItFails(late, read.end())).hasMessageContaining(cut);
      topic.send(messages(100, 110));
      assertThatThrownBy(() -> pollUntilItFails(reader)).hasMessageContaining(cut);
    }

    assertThat(source.bounds(table, Optional.of(read.end())).shortOf(read.end(), 0)).isEqualTo(3);
    StreamSource.Follower fresh = source.follow(flat);
    for (StreamSource.Follower follower : List.of(running, reconnecting, late, fresh)) {
      assertThatThrownBy(() -> pollUntilItFails(follower, read.end())).hasMessageContaining(cut);
    }
    try (MessageReader reader = source.follow(flat).from(read.end().with(0, 3))) {
      assertThat(catchUp(reader, table)).isEqualTo(numbers(100, 110));
    }
  }

  @Test
  void droppedMessagesAndATopicThatWasMadeAnewStopEveryReader() throws Exception {
    TrialTopic topic = broker.createTopic("lossy", 1);
    Table table = table("lossy");
    topic.send(messages(0, 5));
    OffsetRange range = all(table);
    OffsetRange beyond = new OffsetRange(range.end(), range.end().with(0, 9));
    assertThatThrownBy(() -> build(table("lossy", broker.address(), 1000, 1000), beyond))
        .isInstanceOf(MissingMessagesException.class);
    topic.dropBefore(0, 2);
    assertThatThrownBy(() -> build(table, range)).hasMessageContaining("no longer has offset 0");

    try (MessageReader reader = source.follow(flat(table, range)).from(range.start().with(0, 2))) {
      assertThat(catchUp(reader, table)).isEqualTo(numbers(2, 5));
      topic.delete();
      assertThatThrownBy(() -> source.bounds(table)).hasMessageContaining("no topic 'lossy'");
      broker.createTopic("lossy", 1).send(messages(100, 110));
      assertThatThrownBy(() -> pollUntilItFails(reader))
          .isInstanceOf(MissingMessagesException.class)
          .hasMessageContaining("made anew");
    }
    assertThatThrownBy(() -> build(table, range)).hasMessageContaining("made anew");
    assertThatThrownBy(() -> source.follow(flat(table, range)).from(range.start()))
        .hasMessageContaining("made anew");
  }

  @Test
  void silentBrokersAreGivenUpOn() throws Exception {
    try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      Table table = table("any", "127.0.0.1:" + mute.getLocalPort(), 300, 1000);
      TopicOffsets start = new TopicOffsets("id", List.of(0L));

      assertThatThrownBy(() -> source.bounds(table))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("brokers of DEFAULT.T have not answered");
      assertThatThrownBy(() -> build(table, new OffsetRange(start, start.with(0, 1))))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("have not answered");
    }
  }

  private void logInWith(Path file, String login) {
    Map<String, String> settings = new HashMap<>();
    settings.put(KafkaSettings.CLIENT_FILE.key(), file.toString());
    settings.put("kylin.source.kafka.config-override.sasl.jaas.config", login);
    settings.put("kylin.source.kafka.config-override.auto.offset.reset", "latest");
    source = new KafkaSource(Settings.of(settings), new FilterFormulas());
  }

  private void allow(AclOperation operation) throws Exception {
    AclBinding right =
        new AclBinding(
            new ResourcePattern(ResourceType.TOPIC, "secured", PatternType.LITERAL),
            new AccessControlEntry("User:ann", "*", operation, AclPermissionType.ALLOW));
    broker.admin().createAcls(List.of(right)).all().get();
    while (broker.admin().describeAcls(right.toFilter()).values().get().isEmpty()) {
      Thread.sleep(10);
    }
  }

  @Test
  void saslAndTlsComeFromTheServersFilesAndReachTasksOnlyAsSecrets() throws Exception {
    broker.createTopic("secured", 1).send(messages(0, 3));
    Table table = table("secured", shared.secureAddress(), 30_000, 1000);
    Path store = Files.copy(shared.store(), folder.resolve("keys.p12"));
    String lines =
        "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n" + SharedBroker.storeSettings(store);
    Path xml =
        Files.writeString(
            folder.resolve(KafkaSettings.KYLIN_FILE),
            "<configuration>%s</configuration>"
                .formatted(
                    lines.replaceAll(
                        "(.*)=(.*)", "<property><name>$1</name><value>$2</value></property>")));
    String login =
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"ann\" password=\"%s\";";

    for (String wrong : List.of(login.formatted("not-sesame"), login.formatted("a\" sesame"))) {
      logInWith(xml, wrong);
      assertThatThrownBy(() -> source.bounds(table))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining(KafkaSettings.CLIENT_FILE.key())
          .extracting(Throwables::getStackTraceAsString)
          .asString()
          .doesNotContain("sesame");
    }
    logInWith(xml, login.formatted(SharedBroker.PASSWORD));
    allow(AclOperation.DESCRIBE);
    KafkaTopics topics = new KafkaTopics(source.settings());
    assertThatThrownBy(() -> topics.check(table)).hasMessageContaining("deny the server");
    allow(AclOperation.READ);
    assertThat(topics.check(table)).contains("3 offsets");

    logInWith(
        Files.writeString(folder.resolve("kafka.properties"), lines),
        login.formatted(SharedBroker.PASSWORD));
    TaskInput<RowBatch> input = input(table, all(table));
    Map<String, String> secrets = input.secrets();
    Files.delete(store);
    assertThat(runTasks(input, secrets)).isEqualTo(numbers(0, 3));
    assertThat(input.settings()).isEqualTo(plainInputSettings(table));
  }

  /** The settings of the same job on a server that has no login at all. */
  private Map<String, String> plainInputSettings(Table table) throws IOException {
    source = new KafkaSource(Settings.DEFAULTS, new FilterFormulas());
    TopicOffsets start = new TopicOffsets("id", List.of(0L));
    return input(table, new OffsetRange(start, start.with(0, 1))).settings();
  }
}
