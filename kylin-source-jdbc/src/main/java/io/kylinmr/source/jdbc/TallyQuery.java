package io.kylinmr.source.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.stored.Tally;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.RowRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.source.Tallies;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Has the database tally a scan's parts, in one pass however many they are.
 *
 * @param hash the SQL for a row's hash
 */
record TallyQuery(Session session, TableScan scan, Select select, String hash) {
  List<Tally> of(List<Extent> parts) throws SQLException, IOException, InterruptedException {
    Tallies tallies = new Tallies(parts);
    if (select.range().exact()) {
      String sql =
          "SELECT n, COUNT(*), SUM(h), SUM(d) FROM (SELECT %s AS n, %s AS h, %s AS d%s) t GROUP BY n"
              .formatted(indexSql(parts, 0, parts.size()), hash, dateHash(), select.rows());
      for (List<String> row : session.rows(sql)) {
        tallies.add(
            Integer.parseInt(row.get(0)),
            Long.parseLong(row.get(1)),
            new BigDecimal(row.get(2)).longValue(),
            new BigDecimal(row.get(3)).longValue());
      }
    } else {
      addByValue(parts, tallies);
    }
    return tallies.toList();
  }

  private String dateHash() {
    List<String> values =
        requireNonNull(scan.partitioning()).columns().stream()
            .map(key -> fieldOf(key).select())
            .toList();
    return session.dialect().quickHash(values).orElse("0");
  }

  private Field fieldOf(ColumnRef key) {
    return select.fields().get(scan.names().indexOf(key.name()));
  }

  /** A search by halves for the part that has a row. */
  private String indexSql(List<Extent> parts, int from, int to) {
    if (to - from == 1) {
      return choice(parts.get(from), Integer.toString(from), "-1");
    }
    int middle = (from + to) / 2;
    return choice(
        new TimeRange(parts.get(from).bounds().start(), parts.get(middle - 1).bounds().end()),
        indexSql(parts, from, middle),
        indexSql(parts, middle, to));
  }

  private String choice(Extent extent, String inside, String outside) {
    return "CASE WHEN %s THEN %s ELSE %s END"
        .formatted(
            RangeSql.of(scan.over(extent), select.fields(), session.dialect()).sql(),
            inside,
            outside);
  }

  /** The database tallies the rows of each partition value, and those are placed in time here. */
  private void addByValue(List<Extent> parts, Tallies tallies)
      throws IOException, InterruptedException {
    Partitioning partitioning = requireNonNull(scan.partitioning());
    List<ColumnRef> keys = partitioning.columns().stream().distinct().toList();
    List<Column> columns = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (ColumnRef key : keys) {
      columns.add(new Column(key.name(), key.type()));
      fields.add(fieldOf(key));
    }
    String groups =
        fields.stream().map(field -> session.dialect().quoted(field.name())).collect(joining(", "));
    columns.add(new Column("COUNT(*)", DataType.BIGINT));
    fields.add(Field.of("", "bigint", "", "COUNT(*)"));
    for (String summed : List.of(hash, dateHash())) {
      columns.add(
          new Column(
              "SUM(HASH" + columns.size() + ")", DataType.decimal(DataType.MAX_DECIMAL_DIGITS, 0)));
      fields.add(Field.of("", "decimal(38,0)", "", "SUM(" + summed + ")"));
    }
    RowRange places = RowRange.among(partitioning, parts, keys::indexOf);
    new ResultBatches(
            session,
            TableScan.ofAll(scan.id(), scan.table().withColumns(columns), scan.settings()),
            fields,
            new Select(fields, select.from(), select.range()).sql() + " GROUP BY " + groups)
        .forEach(
            batch -> {
              for (int row = 0; row < batch.size(); row++) {
                tallies.add(
                    places.indexOf(batch, row),
                    batch.column(keys.size()).low()[row],
                    batch.column(keys.size() + 1).low()[row],
                    batch.column(keys.size() + 2).low()[row]);
              }
            });
  }
}
