package io.kylinmr.metadata.table;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/**
 * The Kafka topic that holds a table's rows. Logins are no part of it, but the server's.
 *
 * @param brokers each as HOST:PORT
 * @param timeoutMillis how long the brokers may be silent
 * @param splitRows the most offsets that one task reads
 */
public record Topic(
    String name, List<String> brokers, int timeoutMillis, int splitRows, MessageFormat format) {
  public static final int DEFAULT_TIMEOUT_MILLIS = 60_000;
  public static final int DEFAULT_SPLIT_ROWS = 1_000_000;
  private static final String PROPERTY = "topic";
  private static final Json<Topic> FORMAT = new Json<>("topic", 1, Topic.class);

  public Topic {
    brokers = List.copyOf(brokers);
  }

  /** That of a table whose source is Kafka. */
  public static Topic of(Table table) {
    try {
      return FORMAT.read(
          requireNonNull(table.sourceProperties().get(PROPERTY)), "The topic of " + table.name());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The zone on whose clock such a table shows instants. */
  public static ZoneId zoneOf(Table table) {
    return ZoneId.of(requireNonNull(table.sourceProperties().get(Table.TIME_ZONE)));
  }

  public Table asTable(TableName table, List<Column> columns, ZoneId zone) {
    // Equal zones must have equal names, or segments would seem to be of another.
    String id = zone.normalized().getId().replaceFirst("^Z$", "UTC");
    return new Table(
        table,
        columns,
        false,
        SourceType.KAFKA,
        Map.of(PROPERTY, FORMAT.write(this), Table.TIME_ZONE, id));
  }

  public Topic withTimeout(int millis) {
    return new Topic(name, brokers, millis, splitRows, format);
  }
}
