package io.kylinmr.source.hive.sql;

import static io.kylinmr.hive.HiveSql.identifier;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.LastSecondOf1969;
import io.kylinmr.spi.source.FlatTable;
import java.util.List;

/** A model's tables and columns in Hive SQL. */
public final class ColumnSql {

  private ColumnSql() {}

  public static String name(ColumnRef column) {
    return identifier(column.alias()) + "." + identifier(column.name());
  }

  /** A table with its alias, as FROM and JOIN take it. */
  public static String table(Model model, String alias) {
    return HiveSql.table(model.table(alias).name()) + " " + identifier(alias);
  }

  public static String keysAreEqual(Join join, SourceTables sources) {
    return Streams.zip(
            join.foreignKey().stream(),
            join.primaryKey().stream(),
            (foreign, primary) ->
                key(foreign, primary, sources) + " = " + key(primary, foreign, sources))
        .collect(joining(" AND "));
  }

  /**
   * A key as a query's join compares it with {@code other}. Left alone, Hive would go by the types
   * in its tables, and compare text with an integer as doubles, which makes distinct long keys
   * equal.
   */
  static String key(ColumnRef key, ColumnRef other, SourceTables sources) {
    DataType real = sources.type(key);
    String value =
        Family.of(real) == Family.of(key.type()) && real.kind() != DataType.Kind.CHAR
            ? name(key)
            : "CAST(%s AS %s)".formatted(name(key), HiveTypes.toHive(key.type()));
    if (!key.type().isText() || other.type().isText()) {
      return value;
    }
    return other.type().isInteger()
        ? "CAST(TRIM(%s) AS DECIMAL(38,18))".formatted(value)
        : realDay(value);
  }

  /** Hive 2 and 3 take 2024-02-30 for 1 March, so a day must print back as it was written. */
  private static String realDay(String text) {
    String day = "CAST(TRIM(%s) AS DATE)".formatted(text);
    String withoutZeros =
        "REGEXP_REPLACE(REGEXP_EXTRACT(%s, '[0-9]+-[0-9]+-[0-9]+', 0), '(?<![0-9])0+', '')";
    return "IF(%s = %s, %s, CAST(NULL AS DATE))"
        .formatted(
            withoutZeros.formatted("CAST(" + day + " AS STRING)"),
            withoutZeros.formatted(text),
            day);
  }

  /** A column as this flat table stores it. */
  public static String stored(ColumnRef column, FlatTable table, SourceTables sources) {
    TableName owner = table.model().table(column.alias()).name();
    return stored(column, sources.field(column), table.nullStringsOf(owner, column.name()));
  }

  /** The {@link #value} as our tables store it. */
  public static String stored(ColumnRef column, HiveTable.Field real, List<String> nullStrings) {
    String value = value(column, real, nullStrings);
    return column.type().kind() == DataType.Kind.TIMESTAMP
        ? LastSecondOf1969.protect(value)
        : value;
  }

  /**
   * The value in its declared type, and NULL for one of the null strings.
   *
   * @param real the column in Hive, whose type the declared one holds exactly
   */
  public static String value(ColumnRef column, HiveTable.Field real, List<String> nullStrings) {
    String declared = HiveTypes.toHive(column.type());
    String value =
        declared.equals(real.type())
            ? name(column)
            : "CAST(%s AS %s)".formatted(name(column), declared);
    if (!column.type().isText()) {
      return value;
    } else if (!real.partition()) {
      return withoutNulls(value, nullStrings);
    }
    // Hive prunes no partitions by an expression that has the word NULL in it.
    for (String text : Iterables.concat(nullStrings, List.of(TableFiles.nullPartitionAs(real)))) {
      value = "NULLIF(%s, %s)".formatted(value, HiveSql.literal(text));
    }
    return value;
  }

  /** Text, but NULL where it is one of {@code nulls}. */
  static String withoutNulls(String text, List<String> nulls) {
    String literals = nulls.stream().map(HiveSql::literal).collect(joining(", "));
    return nulls.isEmpty()
        ? text
        : "IF(%1$s IN (%2$s), CAST(NULL AS STRING), %1$s)".formatted(text, literals);
  }
}
