package io.kylinmr.query.api;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.TimeRange;
import java.sql.JDBCType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query's answer. It has all the rows, unless they have gone to a {@link RowSink}.
 *
 * @param rows values as the JDBC driver reads them: plain digits, {@code yyyy-MM-dd}, {@code
 *     yyyy-MM-dd HH:mm:ss[.fff]}, hex for binary
 * @param scans what was read of each cube
 * @param approximate whether a sketch had any part in the answer, if only in choosing its rows
 * @param pushedDown whether Hive answered, because no cube could
 * @param tables those that the query names, as DB.TABLE
 */
public record QueryResult(
    List<ResultColumn> columns,
    List<List<@Nullable String>> rows,
    List<Scan> scans,
    boolean approximate,
    boolean pushedDown,
    List<String> tables) {
  public QueryResult(
      List<ResultColumn> columns,
      List<List<@Nullable String>> rows,
      List<Scan> scans,
      boolean approximate,
      boolean pushedDown) {
    this(columns, rows, scans, approximate, pushedDown, List.of());
  }

  /** For a caller from whom rows are hidden, which these would count too. */
  public QueryResult withoutCounts() {
    List<Scan> bare =
        scans.stream()
            .map(
                scan ->
                    new Scan(
                        scan.cube,
                        scan.cuboid,
                        0,
                        0,
                        0,
                        0,
                        0,
                        scan.unbuilt,
                        scan.dimensions,
                        scan.keptRows,
                        scan.measures))
            .toList();
    return new QueryResult(columns, rows, bare, approximate, pushedDown, tables);
  }

  public QueryResult from(List<String> named) {
    return new QueryResult(columns, rows, scans, approximate, pushedDown, named);
  }

  /**
   * One column of an answer.
   *
   * @param type never REAL, FLOAT or NULL, which the driver cannot read
   */
  public record ResultColumn(
      String label,
      JDBCType type,
      int precision,
      int scale,
      boolean nullable,
      boolean approximate) {}

  /**
   * One read of a cube.
   *
   * @param unbuilt the parts of the query's range that the cube has no segment for; one with no end
   *     runs to {@code Long.MAX_VALUE}
   * @param keptRows whether it read those. Its blocks are then row groups, its cells rows, and its
   *     cuboid 0
   * @param measures of a read of kept rows, those that a cuboid would need to answer, as a
   *     definition spells them; none if the query wants single rows
   */
  public record Scan(
      String cube,
      long cuboid,
      int segmentsRead,
      int segmentsSkipped,
      long blocks,
      long cells,
      long bytes,
      List<TimeRange> unbuilt,
      Dimensions dimensions,
      boolean keptRows,
      List<String> measures) {}

  /**
   * The row-key columns of one read.
   *
   * @param stored those of the cuboid, or the kept ones that were read; none if the query's range
   *     has no segment
   * @param needed those that any cuboid must have to answer
   * @param filtered those of the needed ones whose conditions can skip blocks
   */
  public record Dimensions(
      List<ColumnRef> stored, List<ColumnRef> needed, List<ColumnRef> filtered) {}
}
