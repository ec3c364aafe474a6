package io.kylinmr.source.kafka;

import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.kafka.json.BadMessageException;
import io.kylinmr.source.kafka.json.MessageParser;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.MessageReader;
import io.kylinmr.spi.source.StreamSource;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A consumer's messages as rows. */
final class KafkaMessages implements MessageReader {
  /** More than anyone is shown of a bad message. */
  private static final int KEPT_BYTES = 1 << 10;

  /**
   * What to make of the messages.
   *
   * @param table with only the wanted columns
   * @param nullStrings for each of them, or empty if none has any
   */
  record Plan(Table table, List<List<String>> nullStrings) {
    static Plan of(FlatTable flat) {
      Table table = flat.model().fact().withColumns(StreamSource.columnsOf(flat));
      return new Plan(
          table,
          table.columns().stream()
              .map(column -> flat.nullStringsOf(table.name(), column.name()))
              .toList());
    }
  }

  private final Plan plan;
  private final MessageParser parser;
  private final TopicConsumer consumer;

  // Where each row of the last batch came from.
  private final int[] partitions = new int[RowBatch.CAPACITY];
  private final long[] offsets = new long[RowBatch.CAPACITY];
  private final byte[][] buffers = new byte[RowBatch.CAPACITY][];
  private final int[] starts = new int[RowBatch.CAPACITY];
  private final int[] lengths = new int[RowBatch.CAPACITY];
  private int rowCount;
  private List<BadMessage> lastBad = List.of();

  /** The caller tells the {@link #consumer} what to read. */
  KafkaMessages(Plan plan, ClientSettings settings) {
    this.plan = plan;
    Table table = plan.table();
    parser = new MessageParser(Topic.of(table).format(), table.columns(), Topic.zoneOf(table));
    consumer = new TopicConsumer(new TopicClient(table, settings));
  }

  TopicConsumer consumer() {
    return consumer;
  }

  @Override
  public Batch poll(Duration wait) throws IOException, InterruptedException {
    RowBatch rows = parser.batch();
    rows.setSize(0);
    int rowsBefore = rowCount;
    rowCount = 0;
    List<BadMessage> bad = new ArrayList<>();
    consumer.poll(
        wait,
        (partition, offset, bytes, start, length) -> {
          try {
            parser.add(bytes, start, length);
            partitions[rowCount] = partition;
            offsets[rowCount] = offset;
            buffers[rowCount] = bytes;
            starts[rowCount] = start;
            lengths[rowCount++] = length;
          } catch (BadMessageException e) {
            bad.add(BadMessage.of(partition, offset, e.reason(), excerpt(bytes, start, length)));
          }
        });
    // A buffer holds a whole fetch.
    Arrays.fill(buffers, rowCount, Math.max(rowCount, rowsBefore), null);
    lastBad = bad;
    for (int column = 0; column < plan.nullStrings().size(); column++) {
      rows.column(column).nullify(plan.nullStrings().get(column), rows.size());
    }
    return new Batch(rows, bad, consumer.reached());
  }

  private static byte[] excerpt(byte[] bytes, int start, int length) {
    return Arrays.copyOfRange(bytes, start, start + Math.min(length, KEPT_BYTES));
  }

  @Override
  public BadMessage asBad(int row, String reason) {
    return BadMessage.of(
        partitions[row], offsets[row], reason, excerpt(buffers[row], starts[row], lengths[row]));
  }

  @Override
  public int countBefore(TopicOffsets position) {
    int count = 0;
    for (int row = 0; row < rowCount; row++) {
      count += offsets[row] < position.of(partitions[row]) ? 1 : 0;
    }
    for (BadMessage bad : lastBad) {
      count += bad.offset() < position.of(bad.partition()) ? 1 : 0;
    }
    return count;
  }

  @Override
  public void close() {
    consumer.close();
  }
}
