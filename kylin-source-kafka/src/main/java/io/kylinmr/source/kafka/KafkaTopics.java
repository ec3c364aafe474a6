package io.kylinmr.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.source.kafka.json.ColumnInference;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.source.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Looks at topics, and feeds the example's.
 *
 * @param settings the server's own
 */
public record KafkaTopics(Settings settings) implements Topics {
  private static final int SAMPLED_MESSAGES = 2000;
  private static final int PARTITIONS = 2;

  @Override
  public Inferred infer(Table table) throws IOException, InterruptedException {
    ColumnInference inference = new ColumnInference(Topic.of(table), Topic.zoneOf(table));
    try (TopicConsumer consumer = new TopicConsumer(TopicClient.impatient(table, settings))) {
      StreamSource.Bounds bounds = consumer.client().bounds();
      int partitions = bounds.latest().offsets().size();
      for (int partition = 0; partition < partitions; partition++) {
        readLatest(
            consumer,
            bounds,
            partition,
            SAMPLED_MESSAGES / partitions + 10,
            (its, offset, bytes, start, length) -> inference.add(bytes, start, length));
      }
    }
    return inference.result();
  }

  private static void readLatest(
      TopicConsumer consumer,
      StreamSource.Bounds bounds,
      int partition,
      int offsets,
      TopicConsumer.Handler handler)
      throws IOException, InterruptedException {
    long end = bounds.latest().of(partition);
    long start = Math.max(bounds.earliest().of(partition), end - offsets);
    consumer.read(bounds.earliest().with(partition, start), partition, end);
    while (consumer.reached().of(partition) < end) {
      consumer.poll(Duration.ofMillis(200), handler);
    }
  }

  /** Says in a sentence what a table's topic has, or throws why the server cannot read it. */
  public String check(Table table) throws IOException, InterruptedException {
    try (TopicConsumer consumer = new TopicConsumer(TopicClient.impatient(table, settings))) {
      StreamSource.Bounds bounds = consumer.client().bounds();
      int partitions = bounds.latest().offsets().size();
      for (int partition = 0; partition < partitions; partition++) {
        if (bounds.earliest().of(partition) < bounds.latest().of(partition)) {
          // The right to describe a topic is not yet the right to read it.
          readLatest(consumer, bounds, partition, 1, (its, offset, bytes, start, length) -> {});
          return "The topic of %s has %d offsets in %d partitions."
              .formatted(table.name(), bounds.latest().sum() - bounds.earliest().sum(), partitions);
        }
      }
      return "The topic of %s is empty, so reading was not tried.".formatted(table.name());
    }
  }

  @Override
  public void feed(Table table, List<String> messages) throws IOException, InterruptedException {
    try (TopicClient client = TopicClient.impatient(table, settings)) {
      client.createIfAbsent(PARTITIONS);
      String topic = client.topic().name();
      try (Producer<byte[], byte[]> producer = client.newClient(KafkaTopics::newProducer)) {
        List<Future<?>> sent = new ArrayList<>();
        for (String message : messages) {
          sent.add(producer.send(new ProducerRecord<>(topic, message.getBytes(UTF_8))));
          if (sent.size() == 1) {
            // Otherwise each message would wait anew for a topic that cannot be written.
            client.await(sent.get(0));
          }
        }
        for (Future<?> answer : sent) {
          client.await(answer);
        }
      } catch (KafkaException e) {
        throw client.explain(e);
      }
    }
  }

  private static Producer<byte[], byte[]> newProducer(Map<String, Object> settings) {
    // Requests that overtake each other on the way to a new partition are refused for ever.
    settings.put("max.in.flight.requests.per.connection", 1);
    settings.put("max.block.ms", settings.get("default.api.timeout.ms"));
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }
}
