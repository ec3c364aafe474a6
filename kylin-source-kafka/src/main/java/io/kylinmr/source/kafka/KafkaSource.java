package io.kylinmr.source.kafka;

import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.MessageReader;
import io.kylinmr.spi.source.RowSource;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Tables whose rows are the JSON messages of Kafka's topics. It keeps no connection between calls.
 *
 * @param settings the server's own
 */
public record KafkaSource(Settings settings, FilterWriter filters)
    implements RowSource, StreamSource {
  /** A sample is about so many runs of messages, since each costs a fetch. */
  private static final int SAMPLED_RUNS = 32;

  private static final Duration WAIT = Duration.ofMillis(200);

  @Override
  public Optional<StreamSource> stream() {
    return Optional.of(this);
  }

  @Override
  public Bounds bounds(Table table, Optional<TopicOffsets> read)
      throws IOException, InterruptedException {
    Bounds bounds;
    try (TopicClient client = TopicClient.impatient(table, settings)) {
      bounds = client.bounds();
    }
    List<Integer> suspects = read.map(at -> withNewLeaders(at, bounds.latest())).orElse(List.of());
    if (suspects.isEmpty()) {
      return bounds;
    }
    try (TopicConsumer consumer = new TopicConsumer(TopicClient.impatient(table, settings))) {
      return new Bounds(
          bounds.earliest(), bounds.latest(), consumer.cutsBefore(read.orElseThrow(), suspects));
    }
  }

  /** A leader's log only grows within its epoch, so no other partition can have been cut back. */
  private static List<Integer> withNewLeaders(TopicOffsets read, TopicOffsets latest) {
    return read.epochs().keySet().stream()
        .filter(partition -> read.isOfSameTopic(latest) && read.of(partition) > 0)
        .filter(partition -> !read.epochOf(partition).equals(latest.epochOf(partition)))
        .toList();
  }

  @Override
  public FactRows factRows(FlatTable table, SharedFolder work) {
    return new KafkaInput(table, work, settings).asFactRows();
  }

  @Override
  public Follower follow(FlatTable table) {
    Trail trail = new Trail();
    return from -> follow(table, from, trail);
  }

  private MessageReader follow(FlatTable table, TopicOffsets from, Trail trail)
      throws IOException, InterruptedException {
    trail.checkNotCut();
    KafkaMessages messages =
        new KafkaMessages(KafkaMessages.Plan.of(table), ClientSettings.of(settings));
    try {
      messages.consumer().follow(from, trail);
      return messages;
    } catch (IOException | InterruptedException | RuntimeException e) {
      messages.close();
      throw e;
    }
  }

  /** Reads a range of offsets, or else all that the topic has now. Bad messages are passed by. */
  @Override
  public void read(TableScan scan, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    sample(scan, Long.MAX_VALUE, batches);
  }

  /** Takes the same share of each partition, in runs that are spread over it. */
  @Override
  public double sample(TableScan scan, long wanted, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    KafkaMessages.Plan plan = new KafkaMessages.Plan(scan.table(), List.of());
    try (KafkaMessages messages = new KafkaMessages(plan, ClientSettings.of(settings))) {
      Bounds bounds =
          scan.extent() instanceof OffsetRange range
              ? new Bounds(range.start(), range.end())
              : messages.consumer().client().bounds();
      long all = bounds.latest().sum() - bounds.earliest().sum();
      double share = wanted >= all ? 1 : (double) wanted / all;
      int partitions = bounds.latest().offsets().size();
      int runs = share == 1 ? 1 : Math.max(1, SAMPLED_RUNS / partitions);
      Reading reading = new Reading(messages, scan, batches);
      for (int partition = 0; partition < partitions; partition++) {
        long first = bounds.earliest().of(partition);
        long length = bounds.latest().of(partition) - first;
        for (int run = 0; run < runs; run++) {
          long from = first + length * run / runs;
          long to = first + length * (run + 1) / runs;
          // The end of each stretch, since retention may be about to drop the oldest.
          long start = to - Math.round((to - from) * share);
          reading.read(bounds.earliest().with(partition, start), partition, to);
        }
      }
      reading.checkAnyFit();
      return reading.offsets >= all ? 1 : Math.max(1, reading.offsets) / (double) all;
    }
  }

  /** Reads runs of offsets on this thread, up to the scan's limit. */
  private static final class Reading {
    private final KafkaMessages messages;
    private final TableScan scan;
    private final Consumer<RowBatch> batches;
    private Optional<BadMessage> firstBad = Optional.empty();
    private long offsets;
    private long rows;

    Reading(KafkaMessages messages, TableScan scan, Consumer<RowBatch> batches) {
      this.messages = messages;
      this.scan = scan;
      this.batches = batches;
    }

    void read(TopicOffsets from, int partition, long end) throws IOException, InterruptedException {
      messages.consumer().read(from, partition, end);
      while (messages.consumer().reached().of(partition) < end && rows < scan.limit()) {
        MessageReader.Batch batch = messages.poll(WAIT);
        firstBad = firstBad.or(() -> batch.bad().stream().findFirst());
        rows += batch.rows().size();
        if (batch.rows().size() > 0) {
          batches.accept(batch.rows());
        }
      }
      offsets += messages.consumer().reached().of(partition) - from.of(partition);
    }

    /** Otherwise a wrong definition would look like an empty topic. */
    void checkAnyFit() {
      if (rows == 0 && firstBad.isPresent() && !(scan.extent() instanceof OffsetRange)) {
        BadMessage bad = firstBad.get();
        throw new InvalidInputException(
            "No message that was read fits the table %s. At offset %d of partition %d: %s Correct the table's definition."
                .formatted(scan.table().name(), bad.offset(), bad.partition(), bad.reason()));
      }
    }
  }
}
