package io.kylinmr.trial.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A topic of a {@link TrialBroker}. Each method returns once readers can see what it did. */
public final class TrialTopic {
  /** A null value is a tombstone. */
  public record Message(int partition, @Nullable String key, @Nullable String value) {}

  private final TrialBroker broker;
  private final String name;
  private int partitions;

  private TrialTopic(TrialBroker broker, String name, int partitions) {
    this.broker = broker;
    this.name = name;
    this.partitions = partitions;
  }

  static TrialTopic create(
      TrialBroker broker, String name, int partitions, Map<String, String> settings)
      throws InterruptedException {
    NewTopic wanted = new NewTopic(name, partitions, (short) 1).configs(settings);
    get(() -> broker.admin().createTopics(List.of(wanted)).all());
    TrialTopic topic = new TrialTopic(broker, name, partitions);
    topic.endOffsets();
    return topic;
  }

  public String name() {
    return name;
  }

  /** Deals the texts to the partitions in turn. */
  public List<Message> dealt(List<String> texts) {
    List<Message> messages = new ArrayList<>();
    texts.forEach(text -> messages.add(new Message(messages.size() % partitions, null, text)));
    return messages;
  }

  public void send(List<String> texts) throws InterruptedException {
    sendMessages(dealt(texts));
  }

  public void send(int partition, String... texts) throws InterruptedException {
    sendMessages(List.of(texts).stream().map(text -> new Message(partition, null, text)).toList());
  }

  public void sendMessages(List<Message> messages) throws InterruptedException {
    try (Producer<byte[], byte[]> producer = producer(Map.of())) {
      write(producer, messages);
    }
  }

  /** Sends the texts in a transaction, which stays open. */
  public Transaction begin(List<String> texts) throws InterruptedException {
    Producer<byte[], byte[]> producer =
        producer(Map.of("transactional.id", UUID.randomUUID().toString()));
    producer.initTransactions();
    producer.beginTransaction();
    List<Message> messages = dealt(texts);
    Map<Integer, Long> before = endOffsets(IsolationLevel.READ_UNCOMMITTED);
    write(producer, messages);
    Map<Integer, Long> written = endOffsets(IsolationLevel.READ_UNCOMMITTED);
    written.entrySet().removeAll(before.entrySet());
    return new Transaction(producer, written);
  }

  /** Holds back readers of committed messages until it ends. End the oldest first. */
  public final class Transaction {
    private final Producer<byte[], byte[]> producer;
    private final Map<Integer, Long> written;

    private Transaction(Producer<byte[], byte[]> producer, Map<Integer, Long> written) {
      this.producer = producer;
      this.written = written;
    }

    public void commit() throws InterruptedException {
      producer.commitTransaction();
      awaitMarkers();
    }

    public void abort() throws InterruptedException {
      producer.abortTransaction();
      awaitMarkers();
    }

    /** The broker writes them after it has answered the producer. */
    private void awaitMarkers() throws InterruptedException {
      producer.close();
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
      for (Map.Entry<Integer, Long> end : written.entrySet()) {
        while (endOffsets().getOrDefault(end.getKey(), 0L) <= end.getValue()) {
          if (System.nanoTime() - deadline > 0) {
            throw new IllegalStateException("An older transaction of " + name + " is still open");
          }
          Thread.sleep(5);
        }
      }
    }
  }

  /** For the caller to close. {@code settings} are a producer's, such as {@code linger.ms}. */
  public Producer<byte[], byte[]> producer(Map<String, ?> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", broker.address());
    all.putIfAbsent("retry.backoff.ms", 20);
    // A retry into a partition that has only just been made could otherwise change the order.
    all.putIfAbsent("max.in.flight.requests.per.connection", 1);
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private void write(Producer<byte[], byte[]> producer, List<Message> messages)
      throws InterruptedException {
    List<Future<?>> sent = new ArrayList<>();
    for (Message message : messages) {
      sent.add(
          producer.send(
              new ProducerRecord<>(
                  name, message.partition(), bytes(message.key()), bytes(message.value()))));
    }
    producer.flush();
    for (Future<?> result : sent) {
      get(() -> result);
    }
  }

  private static byte @Nullable [] bytes(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  /** For each partition, the offset after all that is committed or aborted. */
  public Map<Integer, Long> endOffsets() throws InterruptedException {
    return endOffsets(IsolationLevel.READ_COMMITTED);
  }

  private Map<Integer, Long> endOffsets(IsolationLevel isolation) throws InterruptedException {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    for (int partition = 0; partition < partitions; partition++) {
      wanted.put(new TopicPartition(name, partition), OffsetSpec.latest());
    }
    Map<Integer, Long> offsets = new TreeMap<>();
    get(() -> broker.admin().listOffsets(wanted, new ListOffsetsOptions(isolation)).all())
        .forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
    return offsets;
  }

  public void growTo(int count) throws InterruptedException {
    get(() -> broker.admin().createPartitions(Map.of(name, NewPartitions.increaseTo(count))).all());
    partitions = count;
    endOffsets();
  }

  /** Drops a partition's oldest messages, as retention would. */
  public void dropBefore(int partition, long offset) throws InterruptedException {
    Map<TopicPartition, RecordsToDelete> dropped =
        Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(offset));
    get(() -> broker.admin().deleteRecords(dropped).all());
  }

  public void delete() throws InterruptedException {
    get(() -> broker.admin().deleteTopics(List.of(name)).all());
    while (get(() -> broker.admin().listTopics().names()).contains(name)) {
      Thread.sleep(5);
    }
  }

  /** The broker learns of a change a little after its controller has made it. */
  private static <T> T get(Supplier<? extends Future<? extends T>> call)
      throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (true) {
      try {
        return call.get().get();
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
          throw new IllegalStateException(e.getCause());
        }
        Thread.sleep(20);
      }
    }
  }
}
