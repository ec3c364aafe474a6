package io.kylinmr.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies and answers of the calls that make tables of Kafka's topics. */
public interface TopicRequests {
  /** {@code brokers} are HOST:PORT, with commas between. {@code table} is DB.TABLE. */
  record InferBody(
      @Nullable String table,
      @Nullable String brokers,
      @Nullable String topic,
      @Nullable String timeField,
      @Nullable String timePattern) {}

  /** {@code text} is a table's definition, which is not yet saved. */
  record InferResponse(String text, List<String> notes) {}

  /** Kylin's body. The last three are JSON in strings, and any of them may be left out. */
  record StreamingBody(
      @Nullable String project,
      @Nullable String tableData,
      @Nullable String streamingConfig,
      @Nullable String kafkaConfig) {}

  /** Where the streaming example goes. */
  record StreamSampleBody(@Nullable String brokers) {}

  /** {@code messages} is how many this call has sent. */
  record StreamSampleResponse(String project, String cube, String topic, int messages) {}
}
