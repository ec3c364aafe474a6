package io.kylinmr.source.hive;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Seeded rows with values at the edges of their types, and Hive's expressions over them. A # and a
 * letter stand for a smaller expression of that type.
 */
final class RandomViews {
  private static final Pattern HOLE = Pattern.compile("#(\\w)");

  private static final List<String[]> COLUMNS =
      """
      y tinyint: 0|1|-3|127|-128
      k int: 0|1|2|3|-3|46341|2147483647|-2147483648
      l bigint: 0|2|-7|100|3037000500|9007199254740993|9223372036854775807
      p decimal(9,2): 0.00|1.50|-2.55|0.05|3.00|9999999.99
      w decimal(30,10): 0|1.5|-0.0000000005|99.995|-12345678901234567890.1234
      x double: 0|-0.0|0.1|1.5|-2.25|3|1e10|-1e300|NaN
      s string: |a|a |A| a|ok|a_b|banana|żółć|ß|😀a
      v varchar(4): |a|a |ok|żółć|3
      num string: 0|3|04|-2| 7 |1.5|1e2|2147483648||x
      ds string: 2024-02-01|2024-02-29|2024-2-1|2023-02-29|2024-02-01 11:30:00|2024-02-01 25:00:00|2024-02-01x| 2024-02-01|20240201|
      b boolean: true|false
      dt date: 2024-01-31|2024-02-01|2024-02-29|1969-12-31|1900-03-01|9000-12-31
      ts timestamp: 2024-01-31 23:59:59|2024-02-01 00:00:00|2024-02-29 11:30:00.123456789|1969-12-30 12:00:00.5
      """
          .lines()
          .map(line -> line.split(":? ", 3))
          .toList();

  private static final Map<Character, String> LEAVES =
      Map.of(
          'c', "b | (k > 0) | (s = 'a') | (p <= 1.5)",
          'i', "k | k | y | 1 | 3 | (-2) | 0",
          'l', "l | l | #i | 5L",
          'n', "p | p | w | 1.5 | 0.333",
          'x', "x | x | 0.1D",
          's', "s | s | v | num | 'a' | 'a ' | ''",
          'd', "dt | dt | DATE '2024-02-29'",
          't', "ts | ts | TIMESTAMP '2024-02-01 00:00:00'");

  /** Hive converts a constant to the type of the column beside it, by rules of their own. */
  private static final Map<Character, String> PLAIN =
      Map.of(
          'o', "= | <> | < | >= | <=>",
          'a', "y | k | l | p | w | x",
          'e', "0 | 3 | -3 | 1.5 | 1.505 | 3.0 | 0.1 | 300 | 2147483648 | 9007199254740992",
          'g', "k | x | v | v | s | dt | dt | ts",
          'q',
              "'3' | '1.5' | 'a' | 'a ' | 'żółćx' | '2024-02-01' | '2024-2-1' | '2024-02-29 11:30:00'");

  private static final Map<Character, String> FORMS =
      Map.of(
          'c',
          """
          (#l #o #l) | (#n #o #n) | (#n #o #l) | (#x #o #n) | (#x #o #i) | (#s #o #s) | (#d #o #d) \
          | (#t #o #d) | (num #o #i) | (#i #o '3') | (#d #o '2024-02-01') | (ds #o #d) \
          | (#t #o '2024-02-01') | (#i IN (1, 3, #i)) | (#i NOT IN (1, 2.5)) | (#i IN (#e, #e)) \
          | (#s NOT IN ('a', 'ok')) | (num IN (3, 4)) | (#d IN ('2024-02-01', '2024-02-29')) \
          | (#n BETWEEN #e AND #e) | (#d BETWEEN '2024-01-01' AND '2024-02-01') \
          | (#s NOT BETWEEN 'a' AND #s) | (#s LIKE 'a%') | (#s NOT LIKE '_a') | (#s RLIKE '^a.') \
          | (#s IS NULL) | (#l IS NULL) | (#n IS NOT NULL) | (#x IS NULL) | (#d IS NOT NULL) \
          | (#c AND #c) | (#c OR #c) | (#c AND #c) | (#c OR #c) | (NOT #c) | (#c IS NOT TRUE) \
          | (#c = #c) | IF(#c, #c, #c) | (#a #o #e) | (#a #o #e) | (#a #o #e) | (#a #o #e) \
          | (#g #o #q) | (#g #o #q) | (#g #o #q) | (#g #o #q) | (#g IN (#q, #q)) \
          | (#g NOT BETWEEN #q AND #q) | (#a BETWEEN #e AND #e)""",
          'i',
          """
          (#i + #i) | (#i * #i) | (#i - #i) | (#i % #i) | (- #i) | ABS(#i) | PMOD(#i, 3) \
          | CAST(#l AS INT) | CAST(#n AS INT) | CAST(#x AS INT) | CAST(num AS INT) \
          | CAST(#i AS TINYINT) | CAST(#c AS INT) | LENGTH(#s) | INSTR(#s, 'a') | YEAR(#d) \
          | MONTH(#t) | DAY(ds) | YEAR(ds) | HOUR(ds) | HOUR(#t) | QUARTER(#d) | WEEKOFYEAR(#d) | DAYOFWEEK(#d) \
          | DATEDIFF(#d, ds) | COALESCE(#i, #i) | NVL(#i, 0) | NULLIF(#i, 3) | GREATEST(#i, #i) \
          | CASE WHEN #c THEN #i ELSE #i END | CASE #s WHEN 'a' THEN 1 WHEN 'ok' THEN #i END""",
          'l',
          "#i | #i | (#l * #l) | (#l + #i) | (#l DIV 3) | FLOOR(#x) | CAST(#n AS BIGINT)",
          'n',
          """
          (#n + #n) | (#n * #n) | (#n * (1 - p)) | (#n / #n) | (#n / #i) | (#l * 1.5) | (#n % 2) | (p / 3) \
          | ROUND(#n, 1) | CEIL(#n) | ABS(#n) | CAST(#n AS DECIMAL(5,1)) | CAST(num AS DECIMAL(12,2)) \
          | CAST(#x AS DECIMAL(20,3)) | IF(#c, #n, #i) | COALESCE(#n, 0) | LEAST(#n, #n)""",
          'x',
          """
          (#l / #i) | (#x + #i) | (#x * #n) | (#x / #x) | (num + 1) | ROUND(#x, 1) \
          | CAST(#n AS DOUBLE) | CAST(num AS DOUBLE) | COALESCE(#x, 0) | IF(#c, #x, #n)""",
          's',
          """
          UPPER(#s) | LOWER(#s) | TRIM(#s) | CONCAT(#s, #s) | (#s || #i) | CONCAT_WS('-', #s, #s) \
          | SUBSTR(#s, -1) | SUBSTR(#s, 2, #i) | SUBSTR(ds, 1, 7) | LPAD(#s, 3, '0') \
          | REPLACE(#s, 'a', 'bb') | REGEXP_REPLACE(#s, '[an]+', '') | REGEXP_EXTRACT(#s, '(.)_', 1) \
          | CAST(#l AS STRING) | CAST(#n AS STRING) | CAST(#d AS STRING) | CAST(#t AS STRING) \
          | CAST(#s AS VARCHAR(2)) | TRUNC(#d, 'MM') | LAST_DAY(#d) | ADD_MONTHS(#d, 1) \
          | COALESCE(#s, #s) | NULLIF(#s, '') | IF(#c, #s, 'no') | CASE WHEN #c THEN #s END \
          | COALESCE(#s, #i) | IF(#c, #n, #s) | CASE #a WHEN #e THEN 'x' ELSE v END""",
          'd',
          """
          TO_DATE(#t) | TO_DATE(ds) | CAST(ds AS DATE) | CAST(#t AS DATE) | DATE_ADD(#d, y) \
          | DATE_SUB(ds, 1) | (#d + INTERVAL '1' MONTH) | COALESCE(#d, #d)""",
          't',
          "(#t + INTERVAL '13' HOUR) | CAST(#d AS TIMESTAMP) | CAST(ds AS TIMESTAMP)");

  private final Random random;

  RandomViews(long seed) {
    random = new Random(seed);
  }

  static String columns() {
    return COLUMNS.stream()
        .map(column -> column[0] + " " + column[1])
        .collect(Collectors.joining(", ", "id int, ", ""));
  }

  List<List<Object>> rows(int count) {
    List<List<Object>> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      List<Object> row = new ArrayList<>(List.of(id));
      COLUMNS.forEach(it -> row.add(random.nextInt(8) == 0 ? null : pick(it[2].split("\\|", -1))));
      rows.add(row);
    }
    return rows;
  }

  String condition() {
    return fill('c', 0);
  }

  String value() {
    return fill("ccccccccciilnnxsssdt".charAt(random.nextInt(20)), 0);
  }

  private String fill(char type, int depth) {
    if (PLAIN.containsKey(type)) {
      return pick(PLAIN.get(type).split(" \\| "));
    }
    boolean leaf = depth > 2 || (depth > 0 && random.nextInt(5) < 3);
    return HOLE.matcher(pick((leaf ? LEAVES : FORMS).get(type).split(" \\| ")))
        .replaceAll(hole -> Matcher.quoteReplacement(fill(hole.group(1).charAt(0), depth + 1)));
  }

  private String pick(String[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
