package io.kylinmr.source.hive.flat;

import static io.kylinmr.source.hive.flat.NeedsHiveException.unless;

import io.kylinmr.engine.source.FlatTable;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.direct.FilePiece;
import io.kylinmr.source.hive.direct.FileScan;
import io.kylinmr.source.hive.direct.TableReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.jspecify.annotations.Nullable;

/** Draws rows from the tables' own files, where a build would read those too. It starts no job. */
final class FileDraw implements SourceSample.Draw {
  /** Beyond this, a cluster's tasks are quicker than this one process. */
  private static final long MOST_FACT_BYTES = 4L << 30;

  private static final long MOST_LOOKUP_ROWS = 1_000_000;
  private static final long PIECE_BYTES = 16 << 20;

  private final FlatTable table;
  private final Model model;
  private final Configuration conf;
  private final FileScan scan;
  private final DirectTable.Files files;

  /** The columns of a joined row: the fact table's that are read, then each lookup's. */
  private final List<ColumnRef> joined;

  private final List<Lookup> lookups = new ArrayList<>();

  private record Lookup(
      boolean inner,
      List<Integer> foreignKey,
      int width,
      Map<List<@Nullable Object>, List<@Nullable Object>> rows) {}

  FileDraw(Hive hive, FlatTable table, SourceTables sources)
      throws IOException, InterruptedException, NeedsHiveException {
    this.table = table;
    model = table.model();
    conf = hive.configuration();
    DirectPlanner planner = new DirectPlanner(hive, table);

    List<ColumnRef> read = FlatTableQuery.columnsRead(model, table.columns(), List.of());
    joined = new ArrayList<>(columnsOf(model.factAlias(), read));
    DirectPlanner.Facts facts = planner.facts(sources, read);
    scan = facts.scan();
    files = facts.files();
    unless(files.bytes() <= MOST_FACT_BYTES, "the fact table is large");
    for (Join join : model.joins()) {
      List<ColumnRef> columns = columnsOf(join.alias(), read);
      check(join, hive, sources);
      List<Integer> key = join.primaryKey().stream().map(columns::indexOf).toList();
      Map<List<@Nullable Object>, List<@Nullable Object>> rows = new HashMap<>();
      planner.readLookup(
          new Table(join.table().name(), plain(columns), false),
          sources.table(join.alias()),
          batch ->
              IntStream.range(0, batch.size())
                  .mapToObj(row -> rowOf(batch, row))
                  .forEach(row -> rows.put(pick(row, key), row)));
      rows.keySet().removeIf(values -> values.contains(null));
      lookups.add(
          new Lookup(
              join.type() == Join.Type.INNER,
              join.foreignKey().stream().map(joined::indexOf).toList(),
              columns.size(),
              rows));
      joined.addAll(columns);
    }
  }

  private static void check(Join join, Hive hive, SourceTables sources)
      throws IOException, InterruptedException, NeedsHiveException {
    DirectPlanner.checkJoin(join, sources);
    DirectTable lookup = new DirectTable(hive, sources.table(join.alias()));
    unless(
        lookup.files(lookup.scan(List.of(), name -> List.of(), null)).rows() <= MOST_LOOKUP_ROWS,
        "%s is large",
        join.alias());
  }

  @Override
  public double roughRows() {
    return (double) files.rows();
  }

  @Override
  public double count(double fraction) throws IOException {
    return inPieces((piece, seed) -> read(piece, seed, fraction, row -> {})).stream()
        .mapToLong(rows -> rows)
        .sum();
  }

  @Override
  public List<List<@Nullable Object>> rows(double fraction, int most) throws IOException {
    List<Integer> wanted = table.columns().stream().map(joined::indexOf).toList();
    AtomicInteger room = new AtomicInteger(most);
    return inPieces(
            (piece, seed) -> {
              List<List<@Nullable Object>> rows = new ArrayList<>();
              read(
                  piece,
                  seed,
                  fraction,
                  row -> {
                    if (room.get() > 0) {
                      room.decrementAndGet();
                      rows.add(pick(row, wanted));
                    }
                  });
              return rows;
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /** On every core. Each piece has a seed of its own. */
  private <T> List<T> inPieces(BiFunction<FilePiece, Integer, T> work) throws IOException {
    List<FilePiece> pieces = new ArrayList<>();
    for (FilePiece file : files.pieces()) {
      long end = file.start() + file.length();
      long step = file.divisible() ? PIECE_BYTES : file.length();
      for (long from = file.start(); from < end; from += step) {
        pieces.add(file.between(from, Math.min(end, from + step)));
      }
    }
    try {
      return IntStream.range(0, pieces.size())
          .parallel()
          .mapToObj(index -> work.apply(pieces.get(index), index))
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Returns how many rows it gave. */
  private long read(
      FilePiece piece, int seed, double fraction, Consumer<List<@Nullable Object>> rows) {
    SplittableRandom random = new SplittableRandom(seed);
    long given = 0;
    try (TableReader reader =
        new TableReader(
            scan,
            List.of(piece),
            new TaskAttemptContextImpl(conf, new TaskAttemptID()),
            () -> random.nextDouble() < fraction)) {
      while (reader.next()) {
        for (int index = 0; index < reader.batch().size(); index++) {
          List<@Nullable Object> row = rowOf(reader.batch(), index);
          if (join(row)) {
            rows.accept(row);
            given++;
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return given;
  }

  /** Appends the lookups' columns to a fact row. False if an inner join drops it. */
  private boolean join(List<@Nullable Object> row) {
    for (Lookup lookup : lookups) {
      List<@Nullable Object> match = lookup.rows().get(pick(row, lookup.foreignKey()));
      if (match == null && lookup.inner()) {
        return false;
      }
      row.addAll(
          match == null ? Collections.<@Nullable Object>nCopies(lookup.width(), null) : match);
    }
    return true;
  }

  private static List<@Nullable Object> rowOf(RowBatch batch, int index) {
    List<@Nullable Object> row = new ArrayList<>(batch.columnCount());
    for (int column = 0; column < batch.columnCount(); column++) {
      row.add(batch.column(column).get(index));
    }
    return row;
  }

  private static List<@Nullable Object> pick(List<@Nullable Object> row, List<Integer> places) {
    List<@Nullable Object> values = new ArrayList<>(places.size());
    places.forEach(place -> values.add(row.get(place)));
    return values;
  }

  private static List<ColumnRef> columnsOf(String alias, List<ColumnRef> all) {
    return all.stream().filter(column -> column.alias().equals(alias)).distinct().toList();
  }

  private static List<Column> plain(List<ColumnRef> columns) {
    return columns.stream().map(column -> new Column(column.name(), column.type())).toList();
  }
}
