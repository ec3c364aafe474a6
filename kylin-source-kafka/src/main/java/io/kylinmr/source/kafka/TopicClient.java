package io.kylinmr.source.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.spi.source.StreamSource;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks the brokers about a table's topic, makes their other clients, and explains failures. */
final class TopicClient implements AutoCloseable {
  private static final String SETTINGS =
      "the server's settings for Kafka (%s)".formatted(KafkaSettings.CLIENT_FILE.key());
  private static final int PATIENCE_MILLIS = 10_000;
  private static final int REQUEST_MILLIS = 30_000;

  private final TableName table;
  private final Topic topic;
  private final ClientSettings settings;
  private final Admin admin;

  TopicClient(Table table, ClientSettings settings) {
    this(table.name(), Topic.of(table), settings);
  }

  private TopicClient(TableName table, Topic topic, ClientSettings settings) {
    this.table = table;
    this.topic = topic;
    this.settings = settings;
    admin = newClient(Admin::create);
  }

  /** For a question whose answer somebody is waiting for, who may well have mistyped a broker. */
  static TopicClient impatient(Table table, Settings server) {
    Topic topic = Topic.of(table);
    int millis = Math.min(topic.timeoutMillis(), PATIENCE_MILLIS);
    return new TopicClient(table.name(), topic.withTimeout(millis), ClientSettings.of(server));
  }

  TableName table() {
    return table;
  }

  Topic topic() {
    return topic;
  }

  /** {@code maker} gets the settings that all kinds of client share, and may add its own. */
  <T> T newClient(Function<Map<String, Object>, T> maker) {
    Map<String, Object> all = settings.toMap();
    all.putIfAbsent("metric.reporters", "");
    all.putIfAbsent("enable.metrics.push", false);
    all.put("bootstrap.servers", topic.brokers());
    all.put("default.api.timeout.ms", topic.timeoutMillis());
    all.put("request.timeout.ms", Math.min(REQUEST_MILLIS, topic.timeoutMillis()));
    try {
      return maker.apply(all);
    } catch (KafkaException | IllegalArgumentException e) {
      // The parser of logins quotes what it stumbles on, so neither that nor the cause is passed
      // on.
      Throwable cause = Throwables.getRootCause(e);
      throw new InvalidInputException(
          "No client can be made for the brokers of %s: %s. Check their names, and %s."
              .formatted(
                  table,
                  cause instanceof IllegalArgumentException
                      ? "sasl.jaas.config or another setting is missing or malformed"
                      : words(cause),
                  SETTINGS));
    }
  }

  Future<TopicDescription> askForDescription() {
    return requireNonNull(
        admin.describeTopics(List.of(topic.name())).topicNameValues().get(topic.name()));
  }

  TopicDescription describe() throws IOException, InterruptedException {
    return await(askForDescription());
  }

  /** Brokers before Kafka 2.8 give every topic the same. */
  static String idOf(TopicDescription description) {
    return Objects.requireNonNullElse(description.topicId(), Uuid.ZERO_UUID).toString();
  }

  StreamSource.Bounds bounds() throws IOException, InterruptedException {
    TopicDescription described = describe();
    Future<Map<TopicPartition, ListOffsetsResultInfo>> first =
        askForOffsets(described, OffsetSpec.earliest());
    TopicOffsets earliest = offsets(described, await(first));
    Map<TopicPartition, ListOffsetsResultInfo> last =
        await(askForOffsets(described, OffsetSpec.latest()));
    Map<Integer, Integer> epochs = new HashMap<>();
    last.forEach(
        (partition, found) ->
            found.leaderEpoch().ifPresent(epoch -> epochs.put(partition.partition(), epoch)));
    // Retention may drop the start of a transaction that is still open.
    TopicOffsets latest = offsets(described, last).orLater(earliest);
    return new StreamSource.Bounds(earliest, latest.withEpochs(epochs));
  }

  private Future<Map<TopicPartition, ListOffsetsResultInfo>> askForOffsets(
      TopicDescription described, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    described.partitions().forEach(each -> wanted.put(partition(each.partition()), which));
    return admin.listOffsets(wanted, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)).all();
  }

  private TopicOffsets offsets(
      TopicDescription described, Map<TopicPartition, ListOffsetsResultInfo> found) {
    return new TopicOffsets(
        idOf(described),
        IntStream.range(0, found.size())
            .mapToObj(i -> requireNonNull(found.get(partition(i))).offset())
            .toList());
  }

  TopicPartition partition(int number) {
    return new TopicPartition(topic.name(), number);
  }

  void createIfAbsent(int partitions) throws IOException, InterruptedException {
    if (!await(admin.listTopics().names()).contains(topic.name())) {
      NewTopic wanted = new NewTopic(topic.name(), Optional.of(partitions), Optional.empty());
      await(admin.createTopics(List.of(wanted)).all());
    }
  }

  <T> T await(Future<T> answer) throws IOException, InterruptedException {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw explain(requireNonNull(e.getCause()));
    }
  }

  /** Throws what waiting will not mend, and returns the rest. */
  IOException explain(Throwable failure) throws InterruptedException {
    if (failure instanceof InterruptException) {
      // Kafka has set the flag again, which would keep its clients from closing.
      Thread.interrupted();
      throw new InterruptedException();
    }
    if (failure instanceof UnknownTopicOrPartitionException) {
      throw new InvalidInputException(
          "The brokers of %s have no topic '%s'. Create it, or correct the table's topic."
              .formatted(table, topic.name()),
          failure);
    }
    if (failure instanceof AuthenticationException) {
      throw new InvalidInputException(
          "The server cannot log in to the brokers of %s: %s. Correct %s."
              .formatted(table, words(failure), SETTINGS),
          failure);
    }
    if (failure instanceof AuthorizationException) {
      throw new InvalidInputException(
          "The brokers of %s deny the server the topic '%s'. Let its user describe and read that."
              .formatted(table, topic.name()),
          failure);
    }
    return failure instanceof TimeoutException
        ? silence()
        : new IOException(
            "The topic of %s cannot be read: %s. Check its brokers' logs."
                .formatted(table, words(Throwables.getRootCause(failure))),
            failure);
  }

  /** It names no broker, since those who may only query read jobs' failures too. */
  IOException silence() {
    return new IOException(
        "The brokers of %s have not answered in %d s. Check that they run, that the table names them rightly, and that %s have any SASL or TLS that they need."
            .formatted(table, TimeUnit.MILLISECONDS.toSeconds(topic.timeoutMillis()), SETTINGS));
  }

  private static String words(Throwable failure) {
    return Objects.toString(failure.getMessage(), failure.getClass().getSimpleName())
        .replaceFirst("\\.$", "");
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
