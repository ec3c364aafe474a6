package io.kylinmr.spi.source;

import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tables whose rows are the messages of a topic. It sees only committed messages. A broker that
 * does not answer is an {@code IOException}, and a topic that is gone an {@code
 * InvalidInputException}.
 */
public interface StreamSource {
  /**
   * What a topic has now. Both list all its partitions.
   *
   * @param latest never past the start of an open transaction. It has the leaders' epochs
   * @param cuts by partition, those found before the position that was asked about
   */
  record Bounds(TopicOffsets earliest, TopicOffsets latest, Map<Integer, Cut> cuts) {
    public Bounds(TopicOffsets earliest, TopicOffsets latest) {
      this(earliest, latest, Map.of());
    }

    /**
     * How many offsets before a position a partition has lost, even if it has given them out again;
     * 0 for a position of another topic.
     */
    public long shortOf(TopicOffsets position, int partition) {
      long kept = latest.of(partition);
      Cut cut = cuts.get(partition);
      if (cut != null && position.epochOf(partition).equals(Optional.of(cut.epoch()))) {
        kept = Math.min(kept, cut.offset());
      }
      return position.isOfSameTopic(latest) ? Math.max(0, position.of(partition) - kept) : 0;
    }

    /** The first partition that is {@link #shortOf} a position. */
    public OptionalInt cutBefore(TopicOffsets position) {
      return IntStream.range(0, position.offsets().size())
          .filter(partition -> shortOf(position, partition) > 0)
          .findFirst();
    }

    /** The offsets of a range that the topic has now. */
    public Optional<OffsetRange> partOf(OffsetRange range) {
      if (!range.end().isOfSameTopic(latest)) {
        return Optional.empty();
      }
      TopicOffsets start =
          range.start().isOfSameTopic(latest) ? earliest.orLater(range.start()) : earliest;
      TopicOffsets end = start;
      for (int partition = 0; partition < latest.offsets().size(); partition++) {
        long last = Math.min(range.end().of(partition), latest.of(partition));
        end = end.with(partition, Math.max(start.of(partition), last));
      }
      return end.isAt(start) ? Optional.empty() : Optional.of(new OffsetRange(start, end));
    }
  }

  /** What a partition had in a leader's epoch is gone from this offset on. */
  record Cut(int epoch, long offset) {}

  default Bounds bounds(Table table) throws IOException, InterruptedException {
    return bounds(table, Optional.empty());
  }

  /** Also looks for cuts before the position that a cube has {@code read} up to. */
  Bounds bounds(Table table, Optional<TopicOffsets> read) throws IOException, InterruptedException;

  /**
   * The fact rows of a table whose extent is an {@code OffsetRange} within one topic. Their input
   * is a {@code StreamInput}, made with {@code work}.
   */
  FactRows factRows(FlatTable table, SharedFolder work) throws IOException, InterruptedException;

  /**
   * Reads the fact rows without end, also in partitions that are added later. The table's extent is
   * ignored.
   */
  Follower follow(FlatTable table);

  /**
   * Opens one reader after another for one thread, each at offsets that the last had reached. It
   * notices a partition that was cut back since the offsets' epochs, and opens no more from then
   * on.
   */
  @FunctionalInterface
  interface Follower {
    MessageReader from(TopicOffsets offsets) throws IOException, InterruptedException;
  }

  /** Gives a model's filter the meaning that it has in a query. */
  FilterWriter filters();

  /** What the joined rows must meet; null for nothing. */
  default @Nullable Formula filter(Model model) {
    if (Filter.hasVariables(model)) {
      throw Filter.refusal(
          model, "uses a variable, but a stream's segments have no start or end date. Remove it.");
    }
    try {
      List<Formula> terms =
          Filter.of(model).conditions().stream().map(it -> filters().formula(model, it)).toList();
      return terms.isEmpty() ? null : Formula.junction(Formula.Operator.AND, terms);
    } catch (NoFormulaException e) {
      throw Filter.refusal(
          model,
          "has %s, which cannot be worked out on a stream. Write it another way."
              .formatted(e.getMessage()));
    }
  }

  /** The columns of every batch of this table's fact rows, in order. There is at least one. */
  static List<Column> columnsOf(FlatTable table) {
    Model model = table.model();
    List<Column> read =
        FlatTable.columnsRead(model, table.columns()).stream()
            .filter(column -> column.alias().equals(model.factAlias()))
            .map(column -> new Column(column.name(), column.type()))
            .distinct()
            .toList();
    return read.isEmpty() ? model.fact().columns().subList(0, 1) : read;
  }
}
