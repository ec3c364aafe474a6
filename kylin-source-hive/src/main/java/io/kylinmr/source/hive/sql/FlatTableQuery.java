package io.kylinmr.source.hive.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The SQL that fills a flat table. Every join runs as a left join, and a column {@code fate} says
 * whether a row stays or what drops it. So one pass gives both the rows and the counts of those
 * lost.
 */
public final class FlatTableQuery {
  /** The fate of a row that the filter rejects. The nth inner join's is n, and 0 is to stay. */
  private static final int FILTERED = -1;

  private final FlatTable table;
  private final Model model;
  private final SourceTables sources;

  /** What limits the fact rows that are read at all. */
  private final List<Condition> beforeJoins = new ArrayList<>();

  private final List<Condition> afterJoins = new ArrayList<>();

  private FlatTableQuery(FlatTable table, SourceTables sources, List<Condition> filter) {
    this.table = table;
    this.model = table.model();
    this.sources = sources;
    Partitioning partitioning = model.partitioning();
    if (partitioning != null) {
      Condition range = RangeCondition.of(partitioning, table.extent(), sources::type);
      (range.readsOnly(model.factAlias()) ? beforeJoins : afterJoins).add(range);
    }
    for (Condition condition : filter) {
      (condition.prunesPartitions(model, sources) ? beforeJoins : afterJoins).add(condition);
    }
  }

  /** Checks the filter, and the definitions against the real tables. */
  public static FlatTableQuery plan(Hive hive, FlatTable table, FilterWriter writer)
      throws IOException, InterruptedException {
    return plan(SourceTables.checked(hive, table), table, writer);
  }

  /** The same, for tables that have been checked. */
  public static FlatTableQuery plan(SourceTables sources, FlatTable table, FilterWriter writer) {
    return new FlatTableQuery(table, sources, FilterSql.of(table, sources, writer));
  }

  /** Whether the query reads a column. Every column of a table behind a view counts as read. */
  public boolean reads(TableName name, String column) {
    List<String> read =
        FlatTable.columnsRead(model, table.columns()).stream()
            .filter(own -> model.table(own.alias()).name().equals(name))
            .map(ColumnRef::name)
            .toList();
    return read.isEmpty() || read.contains(column);
  }

  public List<Join> innerJoins() {
    return model.joins().stream().filter(join -> join.type() == Join.Type.INNER).toList();
  }

  public boolean canLoseRows() {
    return !innerJoins().isEmpty() || !afterJoins.isEmpty();
  }

  /**
   * For each lookup whose key the join sees otherwise than its snapshot does, SQL that gives a key
   * which several rows share. The snapshot itself is checked for the others.
   */
  public Map<Join, String> findRepeatedKeys() {
    Map<Join, String> queries = new LinkedHashMap<>();
    for (Join join : model.joins()) {
      List<String> plain = join.primaryKey().stream().map(ColumnSql::name).toList();
      List<String> compared =
          IntStream.range(0, plain.size())
              .mapToObj(
                  i -> ColumnSql.key(join.primaryKey().get(i), join.foreignKey().get(i), sources))
              .toList();

      if (join.kind() == Join.Kind.LOOKUP && !compared.equals(plain)) {
        queries.put(
            join,
            "SELECT %s FROM %s WHERE %s IS NOT NULL GROUP BY %s HAVING COUNT(*) > 1 LIMIT 1"
                .formatted(
                    plain.stream().map(column -> "MAX(" + column + ")").collect(joining(", ")),
                    ColumnSql.table(model, join.alias()),
                    String.join(" IS NOT NULL AND ", compared),
                    String.join(", ", compared)));
      }
    }
    return queries;
  }

  public Map<String, String> settings() {
    return sources.settings();
  }

  /** Runs a query over these tables that gives one row of counts. */
  public List<Long> counts(Hive hive, String sql) throws IOException, InterruptedException {
    return hive.run(sql, settings()).rows().get(0).stream()
        .map(count -> Long.valueOf(requireNonNull(count)))
        .toList();
  }

  /**
   * A column for each inner join, then one for the filter. A lost row is NULL in all but that of
   * its fate, so the files' footers count the fates, and nobody reads the rows.
   */
  public List<Column> lostColumns() {
    return IntStream.rangeClosed(0, innerJoins().size())
        .mapToObj(i -> new Column("lost_" + i, DataType.of(DataType.Kind.INTEGER)))
        .toList();
  }

  /** Fills {@code flat} and, if rows can be lost, {@code lost} with the fate of each. */
  public String insert(TableName flat, TableName lost) {
    List<ColumnRef> columns = table.columns();
    String selected =
        IntStream.range(0, columns.size())
            .mapToObj(i -> ColumnSql.stored(columns.get(i), table, sources) + " AS c" + i)
            .collect(joining(",\n  "));
    String source = "FROM " + fact() + joins() + where();
    if (!canLoseRows()) {
      return "INSERT OVERWRITE TABLE %s\nSELECT\n  %s\n%s"
          .formatted(HiveSql.table(flat), selected, source);
    }
    return """
        FROM (SELECT
          %s,
          %s AS fate
        %s) joined
        INSERT OVERWRITE TABLE %s SELECT %s WHERE fate = 0
        INSERT OVERWRITE TABLE %s SELECT %s WHERE fate <> 0\
        """
        .formatted(
            selected,
            fate(),
            source,
            HiveSql.table(flat),
            IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).collect(joining(", ")),
            HiveSql.table(lost),
            IntStream.concat(IntStream.rangeClosed(1, innerJoins().size()), IntStream.of(FILTERED))
                .mapToObj("IF(fate = %s, 1, NULL)"::formatted)
                .collect(joining(", ")));
  }

  /**
   * Whether a fact row passes the filter. Empty if that takes the joins, or may fail on a row that
   * they would have dropped.
   */
  public Optional<String> passesWithoutJoins() {
    return Optional.of(Condition.all(afterJoins))
        .filter(sql -> !sql.contains("ASSERT_TRUE("))
        .filter(sql -> afterJoins.stream().allMatch(part -> part.readsOnly(model.factAlias())));
  }

  /** Fills {@code copy} with these values of the fact rows in range. */
  public String copyFacts(TableName copy, List<String> values) {
    return "INSERT OVERWRITE TABLE %s\nSELECT\n  %s\nFROM %s%s"
        .formatted(HiveSql.table(copy), String.join(",\n  ", values), fact(), where());
  }

  /** Whether a join may repeat a fact row even though the lookups' snapshots have unique keys. */
  public boolean mayRepeatRows() {
    // A view may give other rows each time, though its files stay the same.
    return model.joins().stream()
        .anyMatch(
            join ->
                join.kind() == Join.Kind.FACT
                    || sources.table(join.alias()).view()
                    || !sources.hasPlainKeys(join));
  }

  public String countFactRows() {
    return "SELECT COUNT(*) FROM " + fact() + where();
  }

  /** With {@link #countedCondition}, the rows that {@code SourceChanges} counts. */
  public String countedTables() {
    return model.isPartitionedByFact() ? fact() : fact() + joins();
  }

  public String countedCondition() {
    List<Condition> conditions = new ArrayList<>(beforeJoins);
    if (!model.isPartitionedByFact()) {
      conditions.add(new Condition(fate() + " = 0", List.of()));
    }
    return Condition.all(conditions);
  }

  private String fact() {
    return ColumnSql.table(model, model.factAlias());
  }

  private String joins() {
    StringBuilder sql = new StringBuilder();
    List<String> stillThere = new ArrayList<>();
    for (Join join : model.joins()) {
      List<String> on = new ArrayList<>(List.of(ColumnSql.keysAreEqual(join, sources)));
      if (join.kind() == Join.Kind.FACT) {
        // A row that is already lost must not be multiplied, and so be counted twice.
        on.addAll(stillThere);
      }
      if (join.type() == Join.Type.INNER) {
        stillThere.add(matchedKey(join) + " IS NOT NULL");
      }
      sql.append(
          "\nLEFT JOIN %s ON %s"
              .formatted(ColumnSql.table(model, join.alias()), String.join(" AND ", on)));
    }
    return sql.toString();
  }

  private String fate() {
    StringBuilder sql = new StringBuilder("CASE");
    List<Join> innerJoins = innerJoins();
    for (int i = 0; i < innerJoins.size(); i++) {
      sql.append(" WHEN %s IS NULL THEN %d".formatted(matchedKey(innerJoins.get(i)), i + 1));
    }
    return afterJoins.isEmpty()
        ? sql + " ELSE 0 END"
        : sql + " WHEN " + Condition.all(afterJoins) + " THEN 0 ELSE " + FILTERED + " END";
  }

  /** NULL exactly where the join found no row, since a NULL key matches nothing. */
  private static String matchedKey(Join join) {
    return ColumnSql.name(join.primaryKey().get(0));
  }

  private String where() {
    return beforeJoins.isEmpty() ? "" : "\nWHERE " + Condition.all(beforeJoins);
  }
}
