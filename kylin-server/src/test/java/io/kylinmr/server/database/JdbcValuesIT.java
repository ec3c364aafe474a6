package io.kylinmr.server.database;

import static io.kylinmr.server.database.Databases.all;
import static io.kylinmr.server.database.Databases.holding;
import static io.kylinmr.server.database.Databases.source;
import static io.kylinmr.server.database.Databases.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.kylinmr.cube.stored.Tally;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.jdbc.JdbcSource;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.trial.database.TrialDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Types, and the time of rows, on real servers. */
@Timeout(120)
class JdbcValuesIT {
  private static Table declared(Table table, String type) {
    return type == null ? table : table.withColumns(List.of(new Column("V", DataType.parse(type))));
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRES | smallint | -32768;32767;NULL | smallint | -32768;32767;NULL
      POSTGRES | bigint | -9223372036854775808;0 | bigint | -9223372036854775808;0
      POSTGRES | numeric(18,2) | -9999999999999999.99;0.5;NULL | decimal(18,2) | -9999999999999999.99;0.50;NULL
      POSTGRES | numeric(38,10) | -1234567890123456789012345678.0123456789;-0.5 | decimal(38,10) | -1234567890123456789012345678.0123456789;-0.5000000000
      POSTGRES | numeric | 1e20;-0.125;2.50000000000000000000 | decimal(38,9) | 100000000000000000000.000000000;-0.125000000;2.500000000
      POSTGRES | numeric(3,-2) | 12345 | decimal(5,0) | 12300
      POSTGRES | money | 12.34 | decimal(38,9) | 12.340000000
      POSTGRES | real | 0.1;'NaN';'-Infinity' | float | 0.10000000149011612;NaN;-Infinity
      POSTGRES | float8 | 0.1 + 0.2::float8;NULL | double | 0.30000000000000004;NULL
      POSTGRES | boolean | true;false;NULL | boolean | true;false;NULL
      POSTGRES | bit(1) | B'1';B'0' | boolean | true;false
      POSTGRES | bit(4) | B'0101' | varchar(256) | '0101'
      POSTGRES | char(5) | 'é ';'';NULL | char(5) | 'é';'';NULL
      POSTGRES | text | 'a😀 ';'' | varchar(256) | 'a😀 ';''
      POSTGRES | uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | varchar(256) | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
      POSTGRES | bytea | decode('00ff', 'hex') | binary | 0x00ff
      POSTGRES | information_schema.cardinal_number | 7 | integer | 7
      POSTGRES | date | '0001-01-01';'1582-10-10';'9999-12-31' | date | 0001-01-01;1582-10-10;9999-12-31
      POSTGRES | time | '23:59:59.5' | time | '23:59:59.5'
      POSTGRES | timestamp(6) | '2024-03-10 02:30:00.000001';'1969-12-31 23:59:59.5' | timestamp | 2024-03-10 02:30:00.000001;1969-12-31 23:59:59.5
      POSTGRES | timestamptz(3) | '2024-01-01 03:00';NULL | timestamp | 2023-12-31 18:00:00;NULL
      MARIADB | tinyint(1) | 2;-1;0;NULL | tinyint | 2;-1;0;NULL
      MARIADB | tinyint unsigned | 255 | smallint | 255
      MARIADB | smallint unsigned | 65535 | integer | 65535
      MARIADB | int(8) unsigned zerofill | 4294967295;7 | bigint | 4294967295;7
      MARIADB | bigint unsigned | 18446744073709551615;1 | decimal(20,0) | 18446744073709551615;1
      MARIADB | bit(1) | 1;0;NULL | boolean | true;false;NULL
      MARIADB | bit(64) | 18446744073709551615 | decimal(20,0) | 18446744073709551615
      MARIADB | decimal(10,3) unsigned | 1234567.891 | decimal(10,3) | 1234567.891
      MARIADB | float | 16777215;0.1 | float | 1.6777215E7;0.10000000149011612
      MARIADB | double | 0.1e0 + 0.2e0 | double | 0.30000000000000004
      MARIADB | year | 2024 | smallint | 2024
      MARIADB | char(5) character set latin1 | 'é ' | char(5) | 'é'
      MARIADB | varchar(5) | 'a😀 ';'' | varchar(5) | 'a😀 ';''
      MARIADB | enum('a (1)', 'unsigned') | 'a (1)' | varchar(256) | 'a (1)'
      MARIADB | varbinary(4) | x'00ff' | binary | 0x00ff
      MARIADB | date | '0000-00-00';'1582-10-10' | date | NULL;1582-10-10
      MARIADB | time | '-838:59:59' | time | '-838:59:59'
      MARIADB | datetime(6) | '0000-00-00 00:00:00';'2024-03-10 02:30:00.000001' | timestamp | NULL;2024-03-10 02:30:00.000001
      MARIADB | timestamp null | '2024-01-01 03:00';'0000-00-00' | timestamp | 2023-12-31 18:00:00;NULL
      """)
  void valuesArriveExactly(
      TrialDatabase.Kind kind, String type, String given, String loaded, String expected)
      throws Exception {
    Table table = holding(kind, type, given);

    assertThat(table.columns().get(0).type()).hasToString(loaded);
    assertThat(String.join(";", values(source(kind), all(table)))).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0} {1} {2}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRES | numeric | 'NaN' | | has the value 'NaN'
      POSTGRES | numeric | 0.0000000001 | | has the value '0.0000000001'
      POSTGRES | numeric | 1e29 | | has the value '100000000000000000000000000000'
      POSTGRES | numeric(9,2) | 1000 | decimal(5,2) | has the value '1000.00'
      POSTGRES | numeric(9,2) | 1.5 | int | has the value '1.50'
      POSTGRES | bigint | 2147483648 | int | has the value '2147483648'
      POSTGRES | date | 'infinity' | | has the value 'infinity'
      POSTGRES | date | '2024-01-01 BC' | | has the value '2024-01-01 BC'
      POSTGRES | timestamp | '2024-01-01 10:00 BC' | | has the value '2024-01-01 10:00:00 BC'
      POSTGRES | timestamptz | '-infinity' | | has the value '-infinity'
      POSTGRES | timestamp | '12024-01-01' | | has the value '12024-01-01 00:00:00'
      POSTGRES | float8 | 1 | decimal(9,2) | is double precision in the database
      MARIADB | date | '2024-00-10' | | has the value '2024-00-10'
      MARIADB | tinyint(1) | 2 | boolean | has the value '2'
      MARIADB | bigint unsigned | 9223372036854775808 | bigint | has the value '9223372036854775808'
      """)
  void aValueThatCannotBeHeldIsNamed(
      TrialDatabase.Kind kind, String type, String given, String as, String expected)
      throws Exception {
    Table table = declared(holding(kind, type, given), as);

    assertThatThrownBy(() -> values(source(kind), all(table)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("Column V of " + table.name(), expected);
  }

  /** The range is February 2024, and a zone is eight hours ahead. */
  @ParameterizedTest(name = "{0} {1} as {2} {3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRES | date | yyyy-MM-dd | UTC | '2024-01-31';'2024-02-01';'2024-02-29';'2024-03-01';NULL | 2024-02-01;2024-02-29 | 1
      POSTGRES | timestamp | yyyy-MM-dd | UTC | '2024-01-31 23:59:59.999999';'2024-02-29 23:59:59.999999';'2024-03-01' | 2024-02-29 23:59:59.999999 | 0
      POSTGRES | timestamptz | yyyy-MM-dd | UTC | '2024-02-01 08:59';'2024-02-01 09:00';NULL | 2024-02-01 00:00:00 | 1
      POSTGRES | timestamptz | yyyy-MM-dd | Asia/Shanghai | '2024-02-01 00:59';'2024-02-01 01:00';'2024-03-01 01:00' | 2024-02-01 00:00:00 | 0
      POSTGRES | text | yyyy-MM-dd | UTC | '2024-02-10 10:00';'2024-02-30';'2024/02/10';'';'2024-03-01';NULL;NULL | '2024-02-10 10:00' | 5
      POSTGRES | text | yyyy''MM | UTC | '2024''02';'2024''03' | '2024'02' | 0
      POSTGRES | text | dd/MM/yyyy | UTC | '1/2/2024';'30/02/2024';'02/03/2024' | '1/2/2024' | 1
      POSTGRES | bigint | yyyy-MM-dd | UTC | 1706745599999;1706745600000;NULL | 1706745600000 | 1
      MARIADB | int | yyyyMMdd | UTC | 20240131;20240229;20240230;0 | 20240229 | 2
      MARIADB | date | yyyy-MM-dd | UTC | '0000-00-00';NULL;'2024-02-01';'2024-03-01' | 2024-02-01 | 2
      MARIADB | timestamp null, key (v) | yyyy-MM-dd | UTC | '0000-00-00';'2024-02-01 08:59';'2024-02-01 09:00' | 2024-02-01 00:00:00 | 1
      MARIADB | timestamp null | yyyy-MM-dd | +08:00 | '2024-02-01 00:59';'2024-02-01 01:00';'2024-03-01 01:00' | 2024-02-01 00:00:00 | 0
      """)
  void aRowIsInOneRangeOrUndated(
      TrialDatabase.Kind kind,
      String type,
      String format,
      String zone,
      String given,
      String inRange,
      int undated)
      throws Exception {
    Table table = holding(kind, type, given).withSourceProperties(Map.of(Table.TIME_ZONE, zone));
    Partitioning partitioning =
        new Partitioning(
            List.of(new ColumnRef("F", "V", table.columns().get(0).type())), format, null, "");
    TimeRange february = new TimeRange(1706745600000L, 1709251200000L);
    Function<Extent, TableScan> scan =
        extent ->
            new TableScan("id", table, partitioning, extent, Long.MAX_VALUE, Settings.DEFAULTS);
    JdbcSource source = source(kind);
    List<Extent> ranges =
        List.of(
            new TimeRange(Long.MIN_VALUE, february.start()),
            february,
            new TimeRange(february.end(), Long.MAX_VALUE));
    TableScan always = scan.apply(new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE));
    List<Tally> tallies = new ArrayList<>(source.tally(always, ranges, true).orElseThrow());
    tallies.addAll(
        source.tally(scan.apply(Untimed.UNDATED), List.of(Untimed.UNDATED), true).orElseThrow());
    for (Tally tally : tallies) {
      TableScan part = scan.apply(tally.extent());
      assertThat(values(source, part)).as("%s", tally).hasSize((int) tally.rows());
      assertThat(source.tally(part, List.of(tally.extent()), true)).hasValue(List.of(tally));
      assertThat(tally.checksum() == 0).isEqualTo(tally.rows() == 0);
    }
    assertThat(source.tally(always, List.of(february), false))
        .hasValue(List.of(new Tally(february, tallies.get(1).rows(), 0, tallies.get(1).dates())));

    assertThat(String.join(";", values(source, scan.apply(february)))).isEqualTo(inRange);
    assertThat(tallies.get(3).rows()).isEqualTo(undated);
    assertThat(tallies.stream().mapToLong(Tally::rows).sum())
        .isEqualTo(Splitter.on(';').splitToList(given).size());
  }
}
