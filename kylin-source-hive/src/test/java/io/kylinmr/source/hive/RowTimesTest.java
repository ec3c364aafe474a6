package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.RowRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.hive.sql.RangeCondition;
import io.kylinmr.spi.source.RowTimes;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowTimesTest {
  @ParameterizedTest(name = "{0} as {1} {2}: {3}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          date           | yyyyMM           |          | 2024-02-29            | [2024-02-29, 2024-03-01)
          date           | yyyy-MM-dd       |          | NULL                  | the undated rows
          timestamp      | yyyy-MM-dd       |          | 1969-12-31 23:59:59.5 | [1969-12-31 23:59:59.500, 1969-12-31 23:59:59.501)
          string         | yyyy-MM-dd       |          | 2024-01-02            | [2024-01-02, 2024-01-03)
          string         | YYYY-MM-dd       |          | 2023-12-31 10:00      | [2023-12-31, 2024-01-01)
          string         | yyyy-MM-dd       |          | 2024/01/02            | the undated rows
          string         | yyyy-MM-dd       |          | 2024-02-30            | the undated rows
          string         | yyyy-MM-dd       |          | 2024-1-2              | the undated rows
          string         | yyyy-MM-dd       |          | 0000-01-01            | the undated rows
          string         | yyyy-MM-dd       |          | ''                    | the undated rows
          int            | yyyyMM           |          | 202402                | [2024-02-01, 2024-03-01)
          int            | yyyyMMdd         |          | 202402011             | the undated rows
          int            | yyyyMMdd         |          | -1                    | the undated rows
          bigint         | yyyyMMddHH       |          | 2024020123            | [2024-02-01 23:00:00, 2024-02-02)
          bigint         | yyyy-MM-dd       |          | 86399999              | [1970-01-01 23:59:59.999, 1970-01-02)
          string         | ''               |          | soon                  | the undated rows
          string         | dd/MM/yyyy       |          | 1/2/2024              | [2024-02-01, 2024-02-02)
          string         | dd/MM/yyyy       |          | 30/02/2024            | the undated rows
          int            | ddMMyyyy         |          | 1022024               | [2024-02-01, 2024-02-02)
          string         | MMM yyyy         |          | dec 2023              | [2023-12-01, 2024-01-01)
          int,string,int | yyyy-MM-dd       |          | 2024,02,29            | [2024-02-29, 2024-03-01)
          int,string,int | yyyy-MM-dd       |          | 2023,02,29            | the undated rows
          int,int,int    | yyyy-MM-dd       |          | 202,401,2             | the undated rows
          date,int       | yyyy-MM-dd       | HH       | 2024-01-02,7          | [2024-01-02 07:00:00, 2024-01-02 08:00:00)
          date,int       | yyyy-MM-dd       | HH       | 2024-01-02,NULL       | [2024-01-02, 2024-01-02 01:00:00)
          date,int       | yyyy-MM-dd       | HH       | 2024-01-02,24         | [2024-01-02 23:00:00, 2024-01-03)
          date,int       | yyyy-MM-dd       | HH       | 2024-01-02,-1         | the undated rows
          date,string    | yyyy-MM-dd       | hh:mm a  | 2024-01-02,1:05 PM    | [2024-01-02 13:05:00, 2024-01-02 13:06:00)
          date,string    | yyyy-MM-dd       | hh:mm a  | 2024-01-02,noon       | [2024-01-02, 2024-01-02 00:01:00)
          """)
  void aRowIsInOnePeriodOrUndated(
      String types, String dateFormat, String timeFormat, String values, String extent) {
    List<ColumnRef> columns =
        Splitter.on(',')
            .splitToStream(types)
            .map(type -> new ColumnRef("F", "C", DataType.parse(type)))
            .toList();
    Partitioning partitioning = partitioning(columns, dateFormat, timeFormat);
    List<String> row =
        Splitter.on(',').splitToStream(values).map(it -> it.equals("NULL") ? null : it).toList();

    assertThat(new RowTimes(partitioning, ColumnRef::type).of(row)).hasToString(extent);
  }

  /**
   * Both sides were written from the manual, so a row on which they differ shows a fault of one.
   */
  @ParameterizedTest(name = "{0} as {1} {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          string      | yyyy-MM-dd       |          | 2024-02-29;2024-02-30;2024/02/10;2024-2-10;2024-02-10 10:00;2024-02-1; 2024-02-10;;\\N;0001-01-01;0000-00-00;9999-12-31;2024-03-01
          string      | yyyy-MM-dd HH:mm |          | 2024-02-10 23:59;2024-02-10 24:00;2024-02-10;2024-02-10 10:00:59
          int         | yyyyMMdd         |          | 20240229;20240230;20240200;2024021;202402101;10101;0;-1;\\N
          bigint      | yyyyMMddHH       |          | 2024021023;2024021024;20240210
          string      | dd/MM/yyyy       |          | 29/02/2024;30/02/2024;31/04/2024;1/2/2024;2024-02-10;10/02/2024 x;10/02/24;10/13/2024;;\\N
          int         | ddMMyyyy         |          | 29022024;30022024;1022024;0
          string      | d/M/yy h:mm a    |          | 1/2/24 11:59 AM;01/02/24 12:00 pm;30/2/24 1:00 PM
          string      | d/M/yyyy H:mmXXX |          | 1/3/2024 1:00+02:00;1/3/2024 1:00Z
          string      | MMM yyyy         |          | Feb 2024;feb 2024;February 2024;Mar 2024
          string      | ''               |          | 1707523200000;soon;;-1
          int,int,int | yyyy-MM-dd       |          | 2024,2,29;2024,2,30;2024,1,110;2023,102,10;24,2,10;2024,\\N,1
          date,string | yyyy-MM-dd       | HH:mm:ss | 2024-02-01,11:59:59;2024-02-01,12:00:00;2024-02-01,9:00:00;2024-02-01,;2024-02-10,\\N;2024-02-29,25:00:00;\\N,10:00:00
          date,string | yyyy-MM-dd       | hh:mm a  | 2024-02-01,01:00 PM;2024-02-01,noon;2024-02-10,noon
          """)
  void aBuildTakesTheRowsThatArePlacedInItsExtent(
      String types, String dateFormat, String timeFormat, String rows) throws Exception {
    List<String> each = Splitter.on(',').splitToList(types);
    List<String> values = Splitter.on(';').splitToList(rows);
    Table table =
        textTable(
            "placed_" + Integer.toUnsignedString(rows.hashCode()),
            IntStream.range(0, each.size())
                .mapToObj(i -> "c" + i + " " + each.get(i))
                .collect(joining(", ")),
            values.stream().map(Splitter.on(',')::splitToList).toList());
    Partitioning partitioning = partitioning(refs("F", table), dateFormat, timeFormat);
    List<Extent> extents = List.of(range("2024-02-01T12:00", "2024-03-01"), Untimed.UNDATED);
    String taken =
        extents.stream()
            .map(extent -> RangeCondition.of(partitioning, extent, ColumnRef::type).sql())
            .map("IF(%s, 'true', 'false')"::formatted)
            .collect(joining(", "));

    List<List<String>> found =
        HIVE.run("SELECT %s, * FROM %s f".formatted(taken, table.name())).rows();

    assertThat(found)
        .hasSameSizeAs(values)
        .allSatisfy(
            row -> {
              Extent placed =
                  new RowTimes(partitioning, ColumnRef::type).of(row.subList(2, row.size()));
              Extent last =
                  placed instanceof TimeRange time
                      ? new TimeRange(time.end() - 1, time.end())
                      : placed;
              assertThat(row.subList(0, 2))
                  .isEqualTo(extents.stream().map(it -> "" + it.contains(last)).toList());
              for (Extent extent : dateFormat.contains("X") ? List.<Extent>of() : extents) {
                assertThat(isKept(partitioning, extent, row.subList(2, row.size())))
                    .as("%s in %s", row, extent)
                    .isEqualTo(extent.contains(last));
              }
            });
  }

  /** As a source that is not Hive chooses rows. */
  private static boolean isKept(Partitioning partitioning, Extent extent, List<String> row) {
    List<ColumnRef> columns = partitioning.columns();
    RowBatch batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    batch.add(
        IntStream.range(0, row.size())
            .mapToObj(
                i ->
                    row.get(i) == null
                        ? null
                        : FileScan.parse(columns.get(i).type(), row.get(i)).orElseThrow())
            .toList());
    RowRange.of(partitioning, extent, columns::indexOf).accept(batch);
    return batch.size() == 1;
  }

  private static Partitioning partitioning(
      List<ColumnRef> columns, String dateFormat, String timeFormat) {
    return timeFormat == null
        ? new Partitioning(columns, dateFormat, null, "")
        : new Partitioning(columns.subList(0, 1), dateFormat, columns.get(1), timeFormat);
  }
}
