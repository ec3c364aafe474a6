package io.kylinmr.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Only parses the clicks, by Jackson's streaming parser, and fetches as the server does. */
final class PlainConsumer implements AutoCloseable {
  private final JsonFactory json = new JsonFactory();
  private final Consumer<byte[], byte[]> consumer;
  private long read;

  PlainConsumer(String broker) {
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                broker,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.bytes",
                8 << 20,
                "receive.buffer.bytes",
                -1,
                "max.poll.records",
                1024),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    List<TopicPartition> all =
        IntStream.range(0, Clicks.DEVICES)
            .mapToObj(i -> new TopicPartition(Clicks.NAME, i))
            .toList();
    consumer.assign(all);
  }

  /** Reads on until it has had so many in all. Gives a sum of their values, to keep them in use. */
  long readUpTo(long messages) throws IOException {
    long sum = 0;
    while (read < messages) {
      for (ConsumerRecord<byte[], byte[]> message : consumer.poll(Duration.ofSeconds(1))) {
        try (JsonParser parser = json.createParser(message.value())) {
          for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (token == JsonToken.VALUE_NUMBER_INT) {
              sum += parser.getLongValue();
            } else if (token == JsonToken.VALUE_STRING) {
              sum += parser.getTextLength();
            }
          }
        }
        read++;
      }
    }
    return sum;
  }

  @Override
  public void close() {
    consumer.close();
  }
}
