package io.kylinmr.source.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.TableScan;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A scan in the database's terms.
 *
 * @param fields one for each of the scan's columns
 * @param from the table's quoted name
 */
record Select(List<Field> fields, String from, RangeSql range) {
  /** Refuses columns that are missing or of another kind, naming all of them. */
  static Select of(Session session, Relation table, TableScan scan) throws SQLException {
    Map<String, Field> all = table.fields(session);
    List<SourceCatalog.IncompatibleColumn> wrong = Relation.incompatibleColumns(scan.table(), all);
    if (!wrong.isEmpty()) {
      throw new InvalidInputException(
          wrong.stream().map(column -> column.refusal(scan.table())).collect(joining("\n")));
    }
    List<Field> fields = scan.names().stream().map(name -> requireNonNull(all.get(name))).toList();
    return new Select(
        fields, table.sql(session.dialect()), RangeSql.of(scan, fields, session.dialect()));
  }

  /** Of the rows that meet these conditions too. Empty ones do not count. */
  String sql(String... conditions) {
    return "SELECT " + fields.stream().map(Field::select).collect(joining(", ")) + rows(conditions);
  }

  String countSql() {
    return "SELECT COUNT(*)" + rows();
  }

  /** From FROM on. */
  String rows(String... conditions) {
    String where =
        Stream.concat(Stream.of(range.sql()), Stream.of(conditions))
            .filter(it -> !it.isEmpty())
            .collect(joining(" AND "));
    return " FROM " + from + (where.isEmpty() ? "" : " WHERE " + where);
  }
}
