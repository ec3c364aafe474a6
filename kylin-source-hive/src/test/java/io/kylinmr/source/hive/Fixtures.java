package io.kylinmr.source.hive;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.SharedHive;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Short ways to make tables and models, and to read what a source makes of them. */
final class Fixtures {
  static final Hive HIVE = SharedHive.get();
  static final HiveSource SOURCE = new HiveSource(HIVE, "ours", Fixtures::plainSql);

  private Fixtures() {}

  /** Enough for filters that Hive reads as a query does. The server's tests have the others. */
  static String plainSql(Model model, Expression part, Function<ColumnRef, String> columns) {
    return part.sql(
        input ->
            input instanceof Expression.Column column
                ? columns.apply(column.column())
                : ((Expression.Call) input).fill(operand -> plainSql(model, operand, columns)));
  }

  /** Remembers what a step reported. */
  static final class Report implements StepContext {
    final Map<String, Object> info = new HashMap<>();
    final List<String> log = new ArrayList<>();
    boolean skipped;

    @Override
    public void info(String key, Object value) {
      info.put(key, value);
    }

    @Override
    public void progress(double fraction) {}

    @Override
    public void log(String line) {
      log.add(line);
    }

    @Override
    public void skip(String reason) {
      skipped = true;
    }
  }

  static Table described(String name) throws Exception {
    return HIVE.existing(TableName.parse(name)).definition();
  }

  static Path folder(TableName name) throws Exception {
    return Path.of(HIVE.describe(name).orElseThrow().location().substring("file:".length()));
  }

  /** A text table, filled without a MapReduce job. */
  static Table textTable(String name, String columns, List<? extends List<?>> rows)
      throws Exception {
    HIVE.run(
        "CREATE TABLE %s (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'"
            .formatted(name, columns));
    Files.write(
        folder(TableName.parse(name)).resolve("rows"),
        rows.stream()
            .map(row -> row.stream().map(v -> Objects.toString(v, "\\N")).collect(joining("|")))
            .toList());
    return described(name);
  }

  /** A definition whose columns are written "NAME type". */
  static Table declared(String name, String... columns) {
    return new Table(
        TableName.parse(name),
        Stream.of(columns)
            .map(column -> column.split(" ", 2))
            .map(parts -> new Column(parts[0], DataType.parse(parts[1])))
            .toList(),
        false);
  }

  static ColumnRef ref(String alias, Table table, String name) {
    Column column = table.column(name).orElseThrow();
    return new ColumnRef(alias, column.name(), column.type());
  }

  static List<ColumnRef> refs(String alias, Table table) {
    return table.columns().stream().map(column -> ref(alias, table, column.name())).toList();
  }

  /** A join on the table's column ID. */
  static Join join(Join.Type type, Join.Kind kind, String alias, Table table, ColumnRef key) {
    return new Join(alias, table, kind, type, List.of(ref(alias, table, "ID")), List.of(key));
  }

  static Model model(Table fact, String filter, Join... joins) {
    return new Model("m", "F", fact, List.of(joins), filter, false, null);
  }

  static FlatTable flat(Model model, List<ColumnRef> columns) {
    return flat(model, columns, Untimed.WHOLE, List.of());
  }

  static FlatTable flat(
      Model model, List<ColumnRef> columns, Extent range, List<String> nullStrings) {
    String id = UUID.randomUUID().toString();
    return new FlatTable(
        id, model, columns, range, nullStrings, List.of(), Settings.DEFAULTS, List.of());
  }

  static FlatTable whole(Table table) {
    return flat(model(table, ""), refs("F", table));
  }

  static FlatTable with(FlatTable table, String key, String value) {
    return new FlatTable(
        table.id(),
        table.model(),
        table.columns(),
        table.extent(),
        table.nullStrings(),
        table.clusterBy(),
        Settings.of(Map.of(key, value)),
        List.of());
  }

  static Extent range(String start, String end) {
    return new TimeRange(millis(start), millis(end));
  }

  private static long millis(String time) {
    return LocalDateTime.parse(time.contains("T") ? time : time + "T00:00")
        .toInstant(ZoneOffset.UTC)
        .toEpochMilli();
  }

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  /** The flat table's rows, which any way of reading the source without it must give too. */
  static List<List<Object>> rows(FlatTable table) throws Exception {
    List<List<Object>> rows = flatRows(table);
    DirectRows.read(table, 1 << 20)
        .ifPresent(
            direct ->
                assertThat(HashMultiset.create(direct.rows()))
                    .isEqualTo(HashMultiset.create(rows)));
    return rows;
  }

  /** Reads as a task does, which knows nothing of Hive but what the source tells it. */
  static List<List<Object>> flatRows(FlatTable table) throws Exception {
    List<List<Object>> rows = new ArrayList<>();
    HadoopTask.read(SOURCE.flatRows(table), new Configuration(), batch -> append(batch, rows));
    return rows;
  }

  static List<List<Object>> lookupRows(FlatTable table, Table lookup) throws Exception {
    List<List<Object>> rows = new ArrayList<>();
    SOURCE.readLookup(table, lookup, batch -> append(batch, rows));
    return rows;
  }

  static void append(RowBatch batch, List<List<Object>> rows) {
    for (int row = 0; row < batch.size(); row++) {
      int at = row;
      rows.add(
          IntStream.range(0, batch.columnCount()).mapToObj(c -> batch.column(c).get(at)).toList());
    }
  }
}
