package io.kylinmr.source.kafka;

import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads committed messages, of one partition up to an end or of all without one. It has no group
 * and commits nothing. It goes by the consumer's position, which also passes the offsets of markers
 * and of aborted and compacted messages.
 */
final class TopicConsumer implements AutoCloseable {
  private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long NO_END = Long.MAX_VALUE;

  /** Takes a message, which is never a tombstone. Its bytes do not change afterwards. */
  @FunctionalInterface
  interface Handler {
    void accept(int partition, long offset, byte[] bytes, int start, int length);
  }

  /**
   * Leaves values in the buffer that they were fetched into, and notes when the consumer gets new
   * metadata. It fetches by the topic's id, so only then can it move to a topic that was made anew.
   */
  private static final class Values extends ByteBufferDeserializer
      implements ClusterResourceListener {
    private volatile boolean mayHaveMoved = true;

    @Override
    public void onUpdate(ClusterResource cluster) {
      mayHaveMoved = true;
    }
  }

  private final TopicClient client;
  private final Values values = new Values();
  private final Consumer<ByteBuffer, ByteBuffer> consumer;
  private TopicOffsets reached = new TopicOffsets("", List.of());
  private Trail trail = new Trail();
  private long end = NO_END;
  private int partitions;
  private long movedAt;
  private long checkedAt;
  private @Nullable Future<TopicDescription> check;

  /** It closes the client. */
  TopicConsumer(TopicClient client) {
    this.client = client;
    try {
      consumer = client.newClient(this::newConsumer);
    } catch (RuntimeException e) {
      client.close();
      throw e;
    }
  }

  private Consumer<ByteBuffer, ByteBuffer> newConsumer(Map<String, Object> settings) {
    settings.putIfAbsent("fetch.max.bytes", 8 << 20);
    settings.putIfAbsent("fetch.max.wait.ms", 100);
    settings.putIfAbsent("receive.buffer.bytes", -1);
    settings.put("isolation.level", "read_committed");
    settings.put("auto.offset.reset", "none");
    settings.put("enable.auto.commit", false);
    settings.put("allow.auto.create.topics", false);
    settings.put("max.poll.records", RowBatch.CAPACITY);
    return new KafkaConsumer<>(settings, new ByteBufferDeserializer(), values);
  }

  TopicClient client() {
    return client;
  }

  /** From now on reads all partitions, also those that are added later. */
  void follow(TopicOffsets from, Trail earlier) throws IOException, InterruptedException {
    trail = earlier;
    reached = from;
    verify(client.describe());
  }

  /** From now on reads one partition, up to an end. */
  void read(TopicOffsets from, int partition, long until) {
    reached = from;
    end = until;
    movedAt = System.nanoTime();
    consumer.assign(List.of(client.partition(partition)));
    consumer.seek(client.partition(partition), from.of(partition));
  }

  /** Given an epoch, a consumer asks the leader whether its log still has that up to the offset. */
  private void seek(TopicOffsets position, int partition) {
    consumer.seek(
        client.partition(partition),
        new OffsetAndMetadata(position.of(partition), position.epochOf(partition), ""));
  }

  /** Finds which of some partitions were cut back before a position. It reads no message. */
  Map<Integer, StreamSource.Cut> cutsBefore(TopicOffsets position, List<Integer> suspects)
      throws IOException, InterruptedException {
    Map<Integer, StreamSource.Cut> cuts = new HashMap<>();
    try {
      List<TopicPartition> all = suspects.stream().map(client::partition).toList();
      consumer.assign(all);
      // Until a consumer knows the leaders, it takes a position on trust.
      consumer.endOffsets(all);
      all.forEach(partition -> consumer.seek(partition, 0));
      for (int partition : suspects) {
        cutBefore(position, partition).ifPresent(cut -> cuts.put(partition, cut));
      }
    } catch (KafkaException e) {
      throw client.explain(e);
    }
    return cuts;
  }

  private Optional<StreamSource.Cut> cutBefore(TopicOffsets position, int number) {
    TopicPartition partition = client.partition(number);
    seek(position, number);
    try {
      consumer.position(partition);
      return Optional.empty();
    } catch (LogTruncationException e) {
      // Or it would fail again while the next partition is asked.
      consumer.seek(partition, 0);
      return Optional.ofNullable(e.divergentOffsets().get(partition))
          .map(fork -> new StreamSource.Cut(position.epochOf(number).orElseThrow(), fork.offset()));
    }
  }

  TopicOffsets reached() {
    return reached;
  }

  /** Hands on at most a batch's worth of messages. */
  void poll(Duration wait, Handler handler) throws IOException, InterruptedException {
    ConsumerRecords<ByteBuffer, ByteBuffer> records = fetch(wait);
    TopicOffsets next = reached;
    for (Map.Entry<TopicPartition, OffsetAndMetadata> position : records.nextOffsets().entrySet()) {
      OffsetAndMetadata at = position.getValue();
      next = next.with(position.getKey().partition(), Math.min(end, at.offset()), at.leaderEpoch());
    }
    boolean moved = !next.equals(reached);
    if (moved && values.mayHaveMoved) {
      values.mayHaveMoved = false;
      verify(client.describe());
    } else {
      checkNowAndThen();
    }
    for (ConsumerRecord<ByteBuffer, ByteBuffer> message : records) {
      ByteBuffer value = message.value();
      if (value != null && message.offset() < end) {
        int start = value.arrayOffset() + value.position();
        handler.accept(
            message.partition(), message.offset(), value.array(), start, value.remaining());
      }
    }
    reached = next.orLater(reached);
    if (moved) {
      movedAt = System.nanoTime();
    } else if (end != NO_END) {
      checkProgress();
    }
  }

  private ConsumerRecords<ByteBuffer, ByteBuffer> fetch(Duration wait)
      throws IOException, InterruptedException {
    try {
      return consumer.poll(wait);
    } catch (OffsetOutOfRangeException e) {
      verify(client.describe());
      throw explain(e);
    } catch (KafkaException e) {
      throw client.explain(e);
    }
  }

  private MissingMessagesException explain(OffsetOutOfRangeException failure)
      throws IOException, InterruptedException {
    Map.Entry<TopicPartition, Long> lost =
        failure.offsetOutOfRangePartitions().entrySet().iterator().next();
    int partition = lost.getKey().partition();
    long wanted = lost.getValue();
    StreamSource.Bounds bounds = client.bounds();
    if (end != NO_END || wanted < bounds.earliest().of(partition)) {
      return MissingMessagesException.dropped(client.table(), partition, wanted);
    }
    OffsetAndMetadata fork =
        failure instanceof LogTruncationException cut
            ? cut.divergentOffsets().get(lost.getKey())
            : null;
    long kept = fork != null ? fork.offset() : Math.min(wanted, bounds.latest().of(partition));
    return trail.endWith(
        MissingMessagesException.cutUnderStream(client.table(), partition, kept, wanted));
  }

  /**
   * A consumer says nothing of new partitions, of a topic that is gone, or of silent brokers. This
   * does not wait for the answer, so that a poll keeps to its time.
   */
  private void checkNowAndThen() throws IOException, InterruptedException {
    Future<TopicDescription> asked = check;
    if (asked == null && System.nanoTime() - checkedAt > CHECK_NANOS) {
      check = client.askForDescription();
    } else if (asked != null && asked.isDone()) {
      check = null;
      verify(client.await(asked));
    }
  }

  private void verify(TopicDescription topic) {
    checkedAt = System.nanoTime();
    if (!TopicClient.idOf(topic).equals(reached.topicId())) {
      throw MissingMessagesException.madeAnew(client.table());
    }
    int count = topic.partitions().size();
    if (end == NO_END && count > partitions) {
      consumer.assign(IntStream.range(0, count).mapToObj(client::partition).toList());
      for (; partitions < count; partitions++) {
        seek(reached, partitions);
      }
      reached = reached.with(count - 1, reached.of(count - 1));
    }
  }

  private void checkProgress() throws IOException, InterruptedException {
    if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - movedAt)
        < client.topic().timeoutMillis()) {
      return;
    }
    int partition = consumer.assignment().iterator().next().partition();
    long latest = client.bounds().latest().of(partition);
    if (latest < end) {
      throw MissingMessagesException.dropped(client.table(), partition, end - 1);
    }
    throw client.silence();
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try (client) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
