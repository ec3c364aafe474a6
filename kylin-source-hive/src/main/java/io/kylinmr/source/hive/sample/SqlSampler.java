package io.kylinmr.source.hive.sample;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.hive.sql.ColumnSql;
import io.kylinmr.source.hive.sql.Condition;
import io.kylinmr.source.hive.sql.RangeCondition;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.TextInputFormat;
import org.jspecify.annotations.Nullable;

/** Samples rows with a query, which serves any table that Hive can read. */
final class SqlSampler implements RowSampler {
  private static final double TEXT_BYTES_PER_VALUE = 7;
  private static final double COLUMNAR_BYTES_PER_VALUE = 1.5;

  private final Hive hive;
  private final FlatTable table;
  private final Model model;
  private final SourceTables sources;
  private final List<Condition> conditions;

  SqlSampler(Hive hive, FlatTable table, SourceTables sources, List<Condition> filter) {
    this.hive = hive;
    this.table = table;
    this.sources = sources;
    model = table.model();
    conditions = new ArrayList<>(filter);
    if (model.partitioning() != null) {
      conditions.add(RangeCondition.of(model.partitioning(), table.extent(), sources::type));
    }
  }

  @Override
  public List<List<@Nullable Object>> rows(double fraction, int most)
      throws IOException, InterruptedException {
    List<ColumnRef> columns = table.columns();
    String sql =
        "SELECT %s FROM %s LIMIT %d"
            .formatted(
                columns.stream().map(this::text).collect(joining(", ")), from(fraction), most);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (List<@Nullable String> texts : hive.run(sql, sources.settings()).rows()) {
      List<@Nullable Object> row = new ArrayList<>();
      for (String text : texts) {
        row.add(text == null ? null : valueOf(text, columns.get(row.size()).type()));
      }
      rows.add(row);
    }
    return rows;
  }

  @Override
  public double count(double fraction) throws IOException, InterruptedException {
    String sql = "SELECT COUNT(*) FROM " + from(fraction);
    return Double.parseDouble(
        requireNonNull(hive.run(sql, sources.settings()).rows().get(0).get(0)));
  }

  private static Object valueOf(String text, DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.parseBoolean(text);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.parseLong(text);
      case FLOAT, DOUBLE -> Double.parseDouble(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
      case CHAR, VARCHAR, TIME -> text;
      case BINARY -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
    };
  }

  /** From the size of its folder, which costs no scan. A view counts as small. */
  @Override
  public double roughRows() throws IOException, InterruptedException {
    HiveTable fact = sources.table(model.factAlias());
    if (fact.view()) {
      return 0;
    }
    Path folder = new Path(fact.location());
    FileSystem files = folder.getFileSystem(hive.configuration());
    String database = Hive.lower(fact.name().database());
    String name = Hive.lower(fact.name().name());
    String format =
        hive.askMetastore(metastore -> metastore.getTable(database, name)).getSd().getInputFormat();
    double valueBytes =
        TextInputFormat.class.getName().equals(format)
            ? TEXT_BYTES_PER_VALUE
            : COLUMNAR_BYTES_PER_VALUE;
    return files.exists(folder)
        ? (double) files.getContentSummary(folder).getLength() / valueBytes / fact.columns().size()
        : 0;
  }

  private String text(ColumnRef column) {
    String name = ColumnSql.name(column);
    return switch (column.type().kind()) {
      case BINARY -> "HEX(" + name + ")";
      case DATE -> "CAST(" + name + " AS STRING)";
      case TIMESTAMP -> "CAST(CAST(" + name + " AS TIMESTAMP) AS STRING)";
      default -> ColumnSql.stored(column, table, sources);
    };
  }

  /** The fact table's own conditions stand beside RAND, since Hive pushes none past it. */
  private String from(double fraction) {
    List<String> early = new ArrayList<>();
    List<String> late = new ArrayList<>();
    for (Condition condition : conditions) {
      (condition.readsOnly(model.factAlias()) ? early : late).add(condition.sql());
    }
    if (fraction < 1) {
      early.add(0, "RAND(1) < " + BigDecimal.valueOf(fraction).toPlainString() + "D");
    }
    String alias = HiveSql.identifier(model.factAlias());
    StringBuilder sql =
        new StringBuilder(
            "(SELECT * FROM %s %s%s) %2$s"
                .formatted(HiveSql.table(model.fact().name()), alias, where(early)));
    model.joins().forEach(join -> sql.append(' ').append(joined(join)));
    return sql + where(late);
  }

  private String joined(Join join) {
    return "%s JOIN %s ON %s"
        .formatted(
            join.type(),
            ColumnSql.table(model, join.alias()),
            ColumnSql.keysAreEqual(join, sources));
  }

  private static String where(List<String> conditions) {
    return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
  }
}
