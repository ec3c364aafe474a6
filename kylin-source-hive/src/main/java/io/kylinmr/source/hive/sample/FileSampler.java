package io.kylinmr.source.hive.sample;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.join.JoinPlan;
import io.kylinmr.cube.join.LookupJoins;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.FilePiece;
import io.kylinmr.source.hive.direct.DirectInput;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.task.SplitReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Samples rows from the tables' own files, where a build would read those too. It starts no job.
 */
final class FileSampler implements RowSampler {
  /** Beyond this, a cluster's tasks are quicker than this one process. */
  private static final long MOST_FACT_BYTES = 4L << 30;

  private static final long MOST_LOOKUP_ROWS = 1_000_000;

  /** A lookup may have more rows if few of its columns are read. */
  private static final long MOST_LOOKUP_VALUES = 16_000_000;

  private static final long GROUP_BYTES = 16 << 20;

  private final Configuration conf;
  private final DirectInput facts;

  private final JoinPlan plan;

  FileSampler(Hive hive, FlatTable table, SourceTables sources, FilterWriter writer)
      throws IOException, InterruptedException, NeedsHiveException {

    conf = hive.configuration();
    DirectPlanner planner = new DirectPlanner(hive, table);
    DirectPlanner.Facts planned = planner.facts(sources, writer);
    facts = planned.input();
    unless(facts.files().bytes() <= MOST_FACT_BYTES, "the fact table is large");
    Map<String, Snapshot> snapshots = new HashMap<>();
    for (Join join : table.model().joins()) {
      snapshots.put(join.alias(), snapshot(planner, table.model(), join.alias(), sources));
    }
    plan =
        new JoinPlan(
            table.columns(),
            table.model(),
            planned.filter(),
            table.nullStrings(),
            join -> requireNonNull(snapshots.get(join.alias())));
  }

  /** All rows of one of the model's tables, with the columns that the flat table needs. */
  static Snapshot snapshot(DirectPlanner planner, Model model, String alias, SourceTables sources)
      throws IOException, InterruptedException, NeedsHiveException {
    Table used = new Table(model.table(alias).name(), planner.columnsRead(alias), false);
    DirectInput input = planner.lookup(used, sources.table(alias));
    long rows = input.files().rows();
    unless(
        rows <= MOST_LOOKUP_ROWS || rows * used.columns().size() <= MOST_LOOKUP_VALUES,
        "%s is large",
        alias);
    Snapshot snapshot = new Snapshot(used);
    planner.read(input, snapshot::add);
    return snapshot;
  }

  @Override
  public double roughRows() {
    return (double) facts.files().rows();
  }

  @Override
  public double count(double fraction) throws IOException {
    return inGroups((pieces, seed) -> read(pieces, seed, fraction, batch -> {})).stream()
        .mapToLong(rows -> rows)
        .sum();
  }

  @Override
  public List<List<@Nullable Object>> rows(double fraction, int most) throws IOException {

    AtomicInteger room = new AtomicInteger(most);
    return inGroups((pieces, seed) -> collect(pieces, seed, fraction, room)).stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<List<@Nullable Object>> collect(
      List<FilePiece> pieces, int seed, double fraction, AtomicInteger room) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    read(
        pieces,
        seed,
        fraction,
        batch -> {
          for (int row = 0; row < batch.size() && room.get() > 0; row++) {
            room.decrementAndGet();
            rows.add(rowOf(batch, row));
          }
        });
    return rows;
  }

  /** Works on every core. Each group of pieces has a seed of its own. */
  private <T> List<T> inGroups(BiFunction<List<FilePiece>, Integer, T> work) throws IOException {
    List<List<FilePiece>> groups = FilePiece.group(facts.files().pieces(), GROUP_BYTES);
    try {
      return IntStream.range(0, groups.size())
          .parallel()
          .mapToObj(index -> work.apply(groups.get(index), index))
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Returns how many rows it gave. */
  private long read(List<FilePiece> pieces, int seed, double fraction, Consumer<RowBatch> batches) {
    SplittableRandom random = new SplittableRandom(seed);
    long given = 0;
    try (SplitReader.Records<RowBatch> reader =
        facts.open(pieces, conf, () -> random.nextDouble() < fraction)) {
      LookupJoins joins = null;
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        joins = joins == null ? new LookupJoins(plan, facts.names(), batch) : joins;
        joins.join((counter, rows) -> {});
        batches.accept(joins.flat());
        given += joins.flat().size();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UncheckedIOException(new InterruptedIOException());
    }
    return given;
  }

  private static List<@Nullable Object> rowOf(RowBatch batch, int index) {
    List<@Nullable Object> row = new ArrayList<>(batch.columnCount());
    for (int column = 0; column < batch.columnCount(); column++) {
      row.add(batch.column(column).get(index));
    }
    return row;
  }
}
