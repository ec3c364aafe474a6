package io.kylinmr.source.hive.flat;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.HiveSql;
import io.kylinmr.source.hive.HiveTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.TextInputFormat;
import org.jspecify.annotations.Nullable;

/**
 * Some of the rows that a build would put into its flat table. Each fact row has the same chance,
 * and the same table gives the same sample.
 *
 * @param rows as text, with binary in hex
 * @param fraction that chance
 */
public record SourceSample(List<List<@Nullable String>> rows, double fraction) {
  /**
   * A sample may have this many times the wanted rows, or that part of them, before Hive is asked
   * again.
   */
  private static final int SLACK = 3;

  private static final double TEXT_BYTES_PER_VALUE = 7;
  private static final double COLUMNAR_BYTES_PER_VALUE = 1.5;

  /**
   * About {@code wanted} rows, or all if they are not many more. It reads the fact table once, as a
   * rule.
   */
  public static SourceSample of(
      Hive hive,
      Model model,
      List<ColumnRef> columns,
      TimeRange range,
      List<String> nullStrings,
      int wanted)
      throws IOException, InterruptedException {
    List<Condition> conditions = new ArrayList<>(FilterParser.parse(model, range));
    SourceTables sources = SourceTables.describe(hive, model);
    sources.check(FlatTableQuery.columnsRead(model, columns, conditions));
    if (model.partitioning() != null) {
      conditions.add(RangeCondition.of(model.partitioning(), range, sources::type));
    }
    String values =
        columns.stream()
            .map(column -> text(column, model, sources, nullStrings))
            .collect(joining(", "));
    int most = SLACK * wanted;
    double guess = guessRows(hive, sources.table(model.factAlias()));
    double fraction = guess < 2.0 * wanted ? 1 : wanted / guess;
    boolean counted = false;
    while (true) {
      String sql =
          "SELECT %s FROM %s LIMIT %d".formatted(values, from(model, conditions, fraction), most);
      List<List<@Nullable String>> rows = hive.run(sql, sources.settings()).rows();
      if (rows.size() == most) {
        String count = "SELECT COUNT(*) FROM " + from(model, conditions, fraction);
        fraction *=
            wanted
                / Double.parseDouble(
                    requireNonNull(hive.run(count, sources.settings()).rows().get(0).get(0)));
        counted = true;
      } else if (rows.size() >= wanted / SLACK || fraction == 1 || counted) {
        return new SourceSample(rows, fraction);
      } else {
        fraction = Math.min(1, fraction * wanted / (rows.size() + 1));
      }
    }
  }

  /** From the size of its folder, which costs no scan. A view counts as small. */
  private static double guessRows(Hive hive, HiveTable fact)
      throws IOException, InterruptedException {
    if (fact.view()) {
      return 0;
    }
    Path folder = new Path(fact.location());
    FileSystem files = folder.getFileSystem(hive.configuration());
    String format =
        hive.askMetastore(
            metastore ->
                metastore
                    .getTable(
                        fact.name().database().toLowerCase(Locale.ROOT),
                        fact.name().name().toLowerCase(Locale.ROOT))
                    .getSd()
                    .getInputFormat());
    double valueBytes =
        TextInputFormat.class.getName().equals(format)
            ? TEXT_BYTES_PER_VALUE
            : COLUMNAR_BYTES_PER_VALUE;
    return files.exists(folder)
        ? (double) files.getContentSummary(folder).getLength() / valueBytes / fact.columns().size()
        : 0;
  }

  private static String text(
      ColumnRef column, Model model, SourceTables sources, List<String> nullStrings) {
    String name = ColumnSql.name(column);
    return switch (column.type().kind()) {
      case BINARY -> "HEX(" + name + ")";
      case DATE -> "CAST(" + name + " AS STRING)";
      case TIMESTAMP -> "CAST(CAST(" + name + " AS TIMESTAMP) AS STRING)";
      default ->
          ColumnSql.stored(
              column,
              sources.field(column),
              model.isJoinKey(model.table(column.alias()).name(), column.name())
                  ? List.of()
                  : nullStrings);
    };
  }

  /** The fact table's own conditions go with the draw, since Hive moves none past RAND. */
  private static String from(Model model, List<Condition> conditions, double fraction) {
    Map<Boolean, List<String>> ofFact =
        conditions.stream()
            .collect(
                Collectors.partitioningBy(
                    condition ->
                        condition.columns().stream()
                            .allMatch(column -> column.alias().equals(model.factAlias())),
                    Collectors.mapping(Condition::sql, Collectors.toList())));
    List<String> early = new ArrayList<>(requireNonNull(ofFact.get(true)));
    if (fraction < 1) {
      early.add(0, "RAND(1) < " + BigDecimal.valueOf(fraction).toPlainString() + "D");
    }
    String alias = HiveSql.identifier(model.factAlias());
    StringBuilder sql =
        new StringBuilder(
            "(SELECT * FROM %s %s%s) %2$s"
                .formatted(HiveSql.table(model.fact().name()), alias, where(early)));
    model.joins().forEach(join -> sql.append(' ').append(joined(join)));
    return sql + where(requireNonNull(ofFact.get(false)));
  }

  private static String joined(Join join) {
    return "%s JOIN %s %s ON %s"
        .formatted(
            join.type(),
            HiveSql.table(join.table().name()),
            HiveSql.identifier(join.alias()),
            Streams.zip(
                    join.foreignKey().stream(),
                    join.primaryKey().stream(),
                    (foreign, primary) -> ColumnSql.name(foreign) + " = " + ColumnSql.name(primary))
                .collect(joining(" AND ")));
  }

  private static String where(List<String> conditions) {
    return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
  }
}
