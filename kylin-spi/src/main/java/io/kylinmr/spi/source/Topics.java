package io.kylinmr.spi.source;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A stream's topic, before there is a cube on it. Only a server admin may name its brokers. */
public interface Topics {
  /**
   * What some messages have.
   *
   * @param paths by column, as its comment must give them where its name does not
   * @param timeUnit what the time field counts, if it is a number
   */
  record Inferred(
      List<Column> columns, Map<String, String> paths, TimeUnit timeUnit, List<String> notes) {}

  /** Looks at the latest messages. The table's own columns are ignored. */
  Inferred infer(Table table) throws IOException, InterruptedException;

  /** Sends messages, and first makes the topic if there is none. */
  void feed(Table table, List<String> messages) throws IOException, InterruptedException;
}
