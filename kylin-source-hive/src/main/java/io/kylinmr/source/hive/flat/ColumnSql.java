package io.kylinmr.source.hive.flat;

import static io.kylinmr.source.hive.HiveSql.identifier;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.hive.HiveSql;
import io.kylinmr.source.hive.HiveTable;
import io.kylinmr.source.hive.HiveTypes;
import io.kylinmr.source.hive.files.TableFiles;
import io.kylinmr.source.hive.input.LastSecondOf1969;
import java.util.ArrayList;
import java.util.List;

/** A model's columns in SQL. */
final class ColumnSql {

  private ColumnSql() {}

  static String name(ColumnRef column) {
    return identifier(column.alias()) + "." + identifier(column.name());
  }

  static String keysAreEqual(Join join) {
    return Streams.zip(
            join.foreignKey().stream(),
            join.primaryKey().stream(),
            (foreign, primary) -> name(foreign) + " = " + name(primary))
        .collect(joining(" AND "));
  }

  /**
   * The value as our tables store it: in its declared type, and NULL for one of the null strings.
   *
   * @param real the column in Hive, whose type the declared one holds exactly
   */
  static String stored(ColumnRef column, HiveTable.Field real, List<String> nullStrings) {
    String declared = HiveTypes.toHive(column.type());
    String value =
        declared.equals(real.type())
            ? name(column)
            : "CAST(%s AS %s)".formatted(name(column), declared);
    if (column.type().kind() == DataType.Kind.TIMESTAMP) {
      return LastSecondOf1969.protect(value);
    }
    List<String> nulls = new ArrayList<>(nullStrings);
    if (real.partition()) {
      nulls.add(TableFiles.NULL_PARTITION);
    }
    if (column.type().isText() && !nulls.isEmpty()) {
      String literals = nulls.stream().map(HiveSql::literal).collect(joining(", "));
      return "IF(%1$s IN (%2$s), CAST(NULL AS STRING), %1$s)".formatted(value, literals);
    }
    return value;
  }
}
