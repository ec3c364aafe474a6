package io.kylinmr.hive;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** Writes Hive SQL in which names and values cannot be read as anything else. */
public final class HiveSql {
  private HiveSql() {}

  /** A quoted name, in the lower case in which Hive keeps names. */
  public static String identifier(String name) {
    return "`" + name.toLowerCase(Locale.ROOT).replace("`", "``") + "`";
  }

  public static String table(TableName name) {
    return identifier(name.database()) + "." + identifier(name.name());
  }

  public static String createDatabase(String database) {
    return "CREATE DATABASE IF NOT EXISTS " + identifier(database);
  }

  /**
   * A table whose files go when it is dropped. It is external, so that it stays where it is when
   * renamed, and no cluster makes it transactional.
   */
  public static String createOrcTable(
      TableName name, List<Column> columns, Map<String, String> properties) {
    return createExternalOrcTable(name, HiveTypes.fieldsOf(columns), properties);
  }

  /** The same, with Hive's own types. */
  public static String createExternalOrcTable(
      TableName name, List<HiveTable.Field> columns, Map<String, String> properties) {
    return "CREATE EXTERNAL TABLE %s (%s) STORED AS ORC TBLPROPERTIES ('external.table.purge'='true'%s)"
        .formatted(
            table(name),
            columns.stream()
                .map(
                    column ->
                        identifier(column.name())
                            + " "
                            + TypeInfoUtils.getTypeInfoFromTypeString(column.type()))
                .collect(joining(", ")),
            properties.entrySet().stream()
                .map(each -> ", " + literal(each.getKey()) + "=" + literal(each.getValue()))
                .collect(joining()));
  }

  /** Its files do not go to the trash. */
  public static String dropTable(TableName name) {
    return "DROP TABLE IF EXISTS " + table(name) + " PURGE";
  }

  /** A string literal. */
  public static String literal(String text) {
    StringBuilder sql = new StringBuilder("'");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\'' || c == '\\') {
        sql.append('\\').append(c);
      } else if (c < ' ' || c == '$') {
        // Hive substitutes variables even inside quotes.
        sql.append("\\%03o".formatted((int) c));
      } else {
        sql.append(c);
      }
    }
    return sql.append('\'').toString();
  }
}
