package io.kylinmr.source.kafka.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Utf8;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.MessageFormat;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageParserTest {
  private static final ZoneId SHANGHAI = ZoneId.of("Asia/Shanghai");
  private static final MessageFormat USUAL = format("", TimeUnit.MILLISECONDS, false);

  private static MessageFormat format(String pattern, TimeUnit unit, boolean strict) {
    return new MessageFormat(
        "ts", pattern, unit, "_", strict, Map.of("WHO", MessageFormat.path("user|first_name")));
  }

  private static MessageParser parser(MessageFormat format, ZoneId zone, String... columns) {
    return new MessageParser(
        format,
        Stream.of(columns)
            .map(column -> column.split(" "))
            .map(parts -> new Column(parts[0], DataType.parse(parts[1])))
            .toList(),
        zone);
  }

  /** The row, or else the reason. The message lies between other bytes, as in a fetch. */
  private static List<Object> read(MessageParser parser, byte[] message) {
    byte[] buffer = new byte[message.length + 6];
    Arrays.fill(buffer, (byte) '}');
    System.arraycopy(message, 0, buffer, 3, message.length);
    RowBatch batch = parser.batch();
    batch.setSize(0);
    List<Object> row = new ArrayList<>();
    try {
      parser.add(buffer, 3, message.length);
      for (int column = 0; column < batch.columnCount(); column++) {
        row.add(batch.column(column).get(0));
      }
    } catch (BadMessageException e) {
      assertThat(batch.size()).isZero();
      row.add("bad: " + e.reason());
    }
    return row;
  }

  private static String one(MessageFormat format, String column, String message) {
    byte[] json = message.replace('\'', '"').getBytes(UTF_8);
    Object value = read(parser(format, SHANGHAI, column), json).get(0);
    return value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value);
  }

  @ParameterizedTest(name = "{1} as {0} is {2}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          int; -12; -12
          int; '12'; 12
          int; ' +12 '; 12
          int; '1 2'; bad
          int; 12.00; 12
          int; 1.2e3; 1200
          int; ''; null
          int; null; null
          int; 2147483647; 2147483647
          int; -2147483648; -2147483648
          int; 2147483648; bad
          int; 12.5; bad
          int; 'x'; bad
          int; '-'; bad
          int; true; bad
          int; [1]; bad
          tinyint; 128; bad
          bigint; -9223372036854775808; -9223372036854775808
          bigint; 9223372036854775808; bad
          bigint; 18446744073709551617; bad
          bigint; 1e999999999; bad
          bigint; 1e-999999999; bad
          bigint; 0e999999999; 0
          bigint; 1e99999999999; bad
          decimal(5,2); -999.9; -999.90
          decimal(5,2); 1.230; 1.23
          decimal(5,2); 1.234; bad
          decimal(5,2); 1000; bad
          decimal(2,2); 0.25; 0.25
          decimal(19,4); -1.5; -1.5000
          decimal(38,20); 123456789012345678.5; 123456789012345678.50000000000000000000
          double; 0.1; 0.1
          double; 37.283918273645121; 37.28391827364512
          double; 1e999; bad
          double; 'NaN'; bad
          float; 0.5; 0.5
          float; 1e39; bad
          boolean; 'TRUE'; true
          boolean; 0; false
          boolean; 2; bad
          boolean; 'falsely'; bad
          string; 1.50; 1.50
          string; {'a':[1]}; {"a":[1]}
          string; 'a\\u00e9\\\\\\/\\ud83d\\ude00é'; aé\\/😀é
          string; '\\ud83d'; bad
          varchar(2); 'whole'; whole
          char(4); 'ab  '; ab
          date; '2024-02-29'; 2024-02-29
          date; '2023-02-29'; bad
          date; '2024-02-29 10:00:00'; bad
          date; 20240229; bad
          timestamp; 1700000000123; 2023-11-15T06:13:20.123
          timestamp; '1700000000123'; 2023-11-15T06:13:20.123
          timestamp; -1; 1970-01-01T07:59:59.999
          timestamp; 1.7e12; 2023-11-15T06:13:20
          timestamp; 1700000000123456; bad
          timestamp; '2024-01-02 03:04:05.123456789'; 2024-01-02T03:04:05.123456789
          timestamp; '2024-01-02 03:04:05.1234567891'; bad
          timestamp; '2024-01-02T03:04'; 2024-01-02T03:04
          timestamp; '2024-01-02T23:04:05Z'; 2024-01-03T07:04:05
          timestamp; '2024-01-02T03:04:05.5-0130'; 2024-01-02T12:34:05.500
          timestamp; '2024-01-02t23:04:05,5z'; 2024-01-03T07:04:05.500
          timestamp; '2024-01-02 03:04:05 +0100'; 2024-01-02T10:04:05
          timestamp; '2024-01-02 03:04:05 UTC'; 2024-01-02T11:04:05
          timestamp; '2024-01-02T03:04+01:00[Europe/Paris]'; 2024-01-02T10:04
          timestamp; '2024-01-02 03:04:05 CST'; bad
          timestamp; '2024-01-02 03:04:05 PM'; bad
          timestamp; 1700000000; 1970-01-21T00:13:20
          timestamp; '2024-01-02 24:00:00'; bad
          timestamp; '0000-01-02'; bad
          timestamp; 'abcd-01-02'; bad
          """)
  void aValueFitsExactlyOrMakesABadMessage(String type, String value, String expected) {
    String found = one(USUAL, "V " + type, "{'v': " + value + "}");

    assertThat(found.replaceFirst("^bad: V is '.*', which does not fit .*", "bad"))
        .isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0} of {1} is {2}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          USER_ID; {'User': {'iD': 1}}; 1
          USER_ID; {'user': {'id': 1}, 'user_id': 2}; 2
          USER_ID; {'user': {'id': 1}, 'user_id': null}; null
          USER_ID; {'user': {'id': 1}, 'user': {'age': 2}}; null
          USER_ID; {'other': {'user': {'id': 1}}, 'id': 3}; null
          USER_ID; {'user': [{'id': 1}]}; null
          USER_ID; {'us\\u0065r': {'id': 1, 'id': 4}}; 4
          WHO; {'user': {'first_name': 'a'}}; a
          WHO; {'who': 'b', 'user': {'first_name': 'a'}}; b
          GRÖSSE; {'größe': 5}; 5
          A@; {'a\\u0060': 5}; null
          DAY_START; {'day_start': 'own', 'ts': 0}; 1970-01-01
          HOUR_START; {'TS': 1700000000123}; 2023-11-15 06:00:00
          DAY_START; {'day_start': 'own'}; null
          """)
  void fieldsAreFoundByNameThenCommentThenSplitName(String column, String message, String value) {
    assertThat(one(USUAL, column + " string", message)).isEqualTo(value);
  }

  @Test
  void aByteOrderMarkIsPassedBy() {
    assertThat(one(USUAL, "A int", "\uFEFF{'a': 1}")).isEqualTo("1");
    assertThat(one(USUAL, "A int", "\uFEFF")).contains("not a JSON object");
  }

  @ParameterizedTest(name = "{1} as {0}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          AMOUNT decimal; {'amount': 37.283918273645121}; widen the column, or make it a double.
          AMOUNT decimal; {'amount': 'N/A'}; as it is no number.
          TS timestamp; {'ts': 1700000000}; Set tsUnit or tsPattern in the table's parserProperties.
          DAY_START date; {'ts': '1700000000.25'}; Set tsUnit or tsPattern in the table's parserProperties.
          DAY_START date; {'ts': 'Tue, 14 Nov 2023 22:13:20 GMT'}; Set tsUnit or tsPattern in the table's parserProperties.
          """)
  void theKeptReasonGivesTheWayOut(String column, String message, String wayOut) {
    assertThat(new BadMessage(0, 0, one(USUAL, column, message), "").reason()).endsWith(wayOut);
  }

  @Test
  void strictCheckRefusesAPathThroughAnotherValue() {
    MessageFormat strict = format("", TimeUnit.MILLISECONDS, true);

    assertThat(one(strict, "USER_ID int", "{'user': 7}")).contains("path to USER_ID");
    assertThat(one(strict, "USER_ID int", "{'user': null}")).isEqualTo("null");
  }

  @ParameterizedTest(name = "{2} by {0}{1} is {3}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          dd/MMM/yyyy:HH:mm:ss Z; MILLISECONDS; '10/oct/2023:20:55:36 -0700'; 2023-10-11T11:55:36
          yyyyMMddhhmm; MILLISECONDS; 202402291315; 2024-02-29T13:15
          yyyy/MM/dd; MILLISECONDS; '2024\\/02\\/29'; 2024-02-29T00:00
          yyyy/MM/dd; MILLISECONDS; '2023/02/29'; bad
          yyyy/MM/dd h:mm; MILLISECONDS; '2023/02/28 1:15'; bad
          ``; SECONDS; 1700000000.25; 2023-11-15T06:13:20.250
          ``; NANOSECONDS; 1700000000123456789; 2023-11-15T06:13:20.123456789
          """)
  void theEventTimeHasItsOwnSpelling(String pattern, TimeUnit unit, String value, String time) {
    assertThat(one(format(pattern, unit, false), "TS timestamp", "{'ts': " + value + "}"))
        .startsWith(time);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe"})
  void derivedTimesAreThoseOfJavasCalendar(ZoneId zone) {
    MessageParser parser =
        parser(
            USUAL,
            zone,
            "TS timestamp",
            "MINUTE_START timestamp",
            "HOUR_START timestamp",
            "DAY_START date",
            "WEEK_START date",
            "MONTH_START date",
            "QUARTER_START date",
            "YEAR_START date");
    Random random = new Random(1);
    for (int i = 0; i < 3000; i++) {
      long millis = random.nextLong(-2_000_000_000_000L, 4_000_000_000_000L);
      var change = zone.getRules().nextTransition(Instant.ofEpochMilli(millis));
      if (i % 2 == 0 && change != null) {
        millis = change.getInstant().toEpochMilli() + random.nextInt(-1, 2);
      }
      if (String.valueOf(millis).matches("[1-4]\\d{9}")) {
        // Such a count is refused, as one of seconds.
        continue;
      }
      LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), zone);
      LocalDate day = time.toLocalDate();

      assertThat(read(parser, ("{\"ts\":" + millis + "}").getBytes(UTF_8)))
          .containsExactly(
              time,
              time.truncatedTo(ChronoUnit.MINUTES),
              time.truncatedTo(ChronoUnit.HOURS),
              day,
              day.with(TemporalAdjusters.previousOrSame(DayOfWeek.SUNDAY)),
              day.withDayOfMonth(1),
              day.with(IsoFields.DAY_OF_QUARTER, 1),
              day.withDayOfYear(1));
    }
  }

  @Test
  void damagedMessagesAreJudgedAndReadAsJacksonDoes() {
    ObjectMapper jackson =
        new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    byte[] whole =
        "{'a': 'x\\ny\\u00e9é', 'l': [1, -0.5e+3, {}, [], true, null], 'b': {'c': 'z', 'd': false}}"
            .replace('\'', '"')
            .getBytes(UTF_8);
    byte[] marks = "{}[]\",:\\ \n0-+.eEutacb\u0001é".getBytes(UTF_8);
    MessageParser parser = parser(USUAL, SHANGHAI, "A string", "B_C string");
    Random random = new Random(2);
    int good = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] message = Arrays.copyOf(whole, i % 20 == 0 ? random.nextInt(1, 80) : whole.length);
      for (int n = random.nextInt(1, 3); n > 0; n--) {
        message[random.nextInt(message.length)] = marks[random.nextInt(marks.length)];
      }
      List<Object> row = read(parser, message);
      String text = new String(message, UTF_8);
      JsonNode tree;
      try {
        tree = Utf8.isWellFormed(message) ? jackson.readTree(text) : null;
      } catch (IOException e) {
        tree = null;
      }
      assertThat(row).as(text).hasSize(tree != null && tree.isObject() ? 2 : 1);
      if (row.size() == 2) {
        good++;
        List<JsonNode> values = List.of(tree.path("a"), tree.path("b").path("c"));
        for (int column = 0; column < 2; column++) {
          if (values.get(column).isTextual() || values.get(column).isMissingNode()) {
            assertThat(row.get(column)).as(text).isEqualTo(values.get(column).textValue());
          }
        }
      }
    }
    assertThat(good).isBetween(1000, 19_000);
  }

  @Test
  void sizeAndNestingHaveLimits() {
    assertThat(one(USUAL, "A int", "{'b': " + "[".repeat(99) + "]".repeat(99) + ", 'a': 1}"))
        .isEqualTo("1");
    assertThat(one(USUAL, "A int", "{'b': " + "[".repeat(100_000))).contains("100 deep");
    assertThat(one(USUAL, "A int", "{'a': " + "1".repeat(100_000) + "}")).hasSizeLessThan(200);
    assertThat(one(USUAL, "A int", "{'b': '" + "x".repeat(8 << 20) + "'}")).contains("8 MB");
    String large = "{'a': 1, 'b': '" + "x".repeat((1 << 20) + 1) + "'}";
    assertThat(one(USUAL, "B string", large)).contains("up to 1 MB");
    assertThat(one(USUAL, "A int", large)).isEqualTo("1");
  }
}
