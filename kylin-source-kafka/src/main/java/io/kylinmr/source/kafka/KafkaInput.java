package io.kylinmr.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.MessageReader;
import io.kylinmr.spi.stream.StreamInput;
import io.kylinmr.spi.stream.StreamSplitReader;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A range of a topic's offsets, for an engine's tasks. */
public final class KafkaInput extends StreamInput {
  private static final Json<KafkaMessages.Plan> PLAN =
      new Json<>("kafka-scan", 1, KafkaMessages.Plan.class);
  private static final String PLAN_KEY = "kylinmr.kafka.scan";
  private static final String CLIENT_KEY = "kylinmr.kafka.client";

  private final int splitRows;
  private final Settings server;

  KafkaInput(FlatTable table, SharedFolder work, Settings server) {
    super(table, work, Reader.class, Map.of(PLAN_KEY, encoded(KafkaMessages.Plan.of(table))));
    splitRows = Topic.of(table.model().fact()).splitRows();
    this.server = server;
  }

  /** Hadoop would fill in any ${...} of a plain text. */
  private static String encoded(KafkaMessages.Plan plan) {
    return Base64.getEncoder().encodeToString(PLAN.write(plan).getBytes(UTF_8));
  }

  @Override
  public Map<String, String> secrets() throws IOException {
    return Map.of(CLIENT_KEY, ClientSettings.of(server).pack());
  }

  @Override
  public List<Split> splits(long bytesEach) {
    return super.splits(Math.min(bytesEach, (splitRows - 1) * BYTES_PER_OFFSET));
  }

  /** Runs in the tasks. */
  public static final class Reader extends StreamSplitReader {
    @Override
    protected MessageReader messages(OffsetRange part, TaskContext task) throws IOException {
      String json = new String(Base64.getDecoder().decode(task.setting(PLAN_KEY)), UTF_8);
      KafkaMessages.Plan plan = PLAN.read(json, "The plan of a topic's task");
      // The clients read their key stores when they are made.
      try (Closer stores = Closer.create()) {
        KafkaMessages messages =
            new KafkaMessages(plan, ClientSettings.unpack(task.secret(CLIENT_KEY), stores));
        int partition = part.end().offsets().size() - 1;
        messages.consumer().read(part.start(), partition, part.end().of(partition));
        return messages;
      }
    }
  }
}
