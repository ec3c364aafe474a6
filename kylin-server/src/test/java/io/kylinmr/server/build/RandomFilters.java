package io.kylinmr.server.build;

import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Conditions on the table of {@link FilterCases} that fail on no row, spelled so that Hive and a
 * query both read them. A # and a letter stand for a smaller expression of that type.
 */
final class RandomFilters {
  private static final Pattern HOLE = Pattern.compile("#(\\w)");

  private static final String CONDITIONS =
      """
      #i #o #i | #n #o #n | #n #o #i | #x #o #n | #x #o #i | #s #o #s | #s #o #s | #d #o #d \
      | #t #o #d | #t #o #t | NUM #o #i | #d #o '2024-02-01' | #i IN (1, 3, #i) \
      | #s NOT IN ('a', 'ok', #s) | #n BETWEEN #i AND #n | #s LIKE #p | #s NOT LIKE #p \
      | #s IS NULL | #i IS DISTINCT FROM #i | B""";
  private static final String LOGIC =
      "#c | (#b AND #b) | (#b OR #b) | NOT (#b) | (#c) IS NOT TRUE | #c | #c";
  private static final String INTEGERS =
      """
      (#i / 2) | (#i / -3) | (#i % 3) | (#i + #i) | (#i - #i) | (#i * 2) | ABS(#i) | LENGTH(#s) \
      | CAST(#n AS INT) | YEAR(#d) | MONTH(#t) | DAYOFWEEK(#d) | HOUR(#t) | COALESCE(#i, #i) \
      | GREATEST(#i, #i) | CASE WHEN #c THEN #i ELSE #i END | INSTR(#s, #s) | NULLIF(#i, 3)""";
  private static final String DECIMALS =
      """
      (#n / 3) | (#i / 7.0) | (#n + #i) | (P * 1.5) | ROUND(#n, 1) | FLOOR(#n) | CEIL(#n) \
      | CAST(#n AS DECIMAL(12,1)) | IF(#c, #n, #i)""";
  private static final String DOUBLES = "(#x / 4) | (#x + #i) | ABS(#x) | CAST(#n AS DOUBLE)";
  private static final String TEXTS =
      """
      UPPER(#s) | TRIM(#s) | RTRIM(#s) | CONCAT(#s, #s) | (#s || #s) | SUBSTR(#s, -1) \
      | SUBSTR(#s, 0, 2) | SUBSTRING(#s, 2) | SUBSTRING(#s, -1, 3) | REPLACE(#s, 'a', '') \
      | CAST(#i AS VARCHAR(2)) | CAST(#d AS VARCHAR(7)) | CAST(P AS VARCHAR(9)) \
      | COALESCE(#s, #s) | CONCAT_WS('-', #s, #s)""";
  private static final String DATES =
      """
      (#d + INTERVAL '1' MONTH) | (#d - INTERVAL '31' DAY) | CAST(#t AS DATE) \
      | CAST(LAST_DAY(#d) AS DATE)""";
  private static final String TIMES = "(#t + INTERVAL '13' HOUR) | CAST(#d AS TIMESTAMP)";

  /** Further forms, for {@link UntidyRows}. */
  private static final Map<String, String> RISKY =
      Map.of(
          CONDITIONS,
          """
          NUM #o #n | NUM #o #x | DS #o #d | DS #o #t | #i IN (0, 3, 7, 100) | #n IN (1.5, 3, 0.05) \
          | #s IN ('a', 'ß', '', '$') | #d NOT IN ('2024-02-01', '2024-02-29') | #s LIKE '%a_a%' \
          | #s #o 'ﬁ' | #n IS NOT NULL | (#c) = B""",
          INTEGERS,
          """
          (#i / #i) | (#i % #i) | (#i * #i) | (- #i) | CAST(NUM AS INT) | CAST(#x AS INT) \
          | CAST(#i AS SMALLINT) | QUARTER(#d) | DAY(#t) | MINUTE(#t) | ROUND(#i, -1) \
          | CASE #s WHEN 'a' THEN 1 WHEN 'ok' THEN #i END""",
          DECIMALS,
          "W | W | (#n - #n) | (#n * #n) | (P / #n) | (#n % 2) | ABS(#n) | CAST(NUM AS DECIMAL(5,2))",
          DOUBLES,
          "(#x / #i) | (#x * #n) | (- #x) | CAST(NUM AS DOUBLE)",
          TEXTS,
          "LOWER(#s) | LTRIM(#s) | SUBSTRING(#s, #i, K) | SUBSTR(#s, K) | CAST(#n AS VARCHAR(30))",
          DATES,
          "CAST(DS AS DATE) | (#d - INTERVAL '1' YEAR)",
          TIMES,
          "CAST(DS AS TIMESTAMP) | (#t - INTERVAL '1' MONTH) | (#d - INTERVAL '90' MINUTE)");

  private final Random random;
  private final Map<String, String> further;

  RandomFilters(long seed) {
    this(seed, Map.of());
  }

  private RandomFilters(long seed, Map<String, String> further) {
    random = new Random(seed);
    this.further = further;
  }

  static RandomFilters thatMayFail(long seed) {
    return new RandomFilters(seed, RISKY);
  }

  /** A number, a text or a time. */
  String nextValue() {
    return expand(pick("#i | #i | #n | #n | #x | #s | #s | #d | #t"), 0);
  }

  String next() {
    return expand("#b", 0);
  }

  private String expand(String form, int depth) {
    return HOLE.matcher(form)
        .replaceAll(hole -> Matcher.quoteReplacement(fill(hole.group(1).charAt(0), depth)));
  }

  private String fill(char type, int depth) {
    boolean leaf = depth > 2 || random.nextInt(5) < 2;
    return switch (type) {
      case 'b' -> expand(pick(depth > 1 ? "#c" : LOGIC), depth + 1);
      case 'c' -> expand(pick(CONDITIONS), depth);
      case 'i' -> value(leaf, "K | K | L | 1 | 3 | -2", INTEGERS, depth);
      case 'n' -> value(leaf, "P | P | 1.5 | 0.3333333", DECIMALS, depth);
      case 'x' -> value(leaf, "X | R | 0.1E0", DOUBLES, depth);
      case 's' -> value(leaf, "S | S | C | 'a' | 'a ' | '' | '$' | 'it''s'", TEXTS, depth);
      case 'd' -> value(leaf, "DT | DT | DATE '2024-02-29'", DATES, depth);
      case 't' -> value(leaf, "TS | TS | TIMESTAMP '2024-02-01 00:00:00'", TIMES, depth);
      case 'p' -> pick("'a%' | '_' | '%.%' | '% ' | '%$' | 'a_b'");
      default -> pick("= | <> | < | >=");
    };
  }

  private String value(boolean leaf, String leaves, String forms, int depth) {
    return leaf ? pick(leaves) : expand(pick(forms), depth + 1);
  }

  private String pick(String choices) {
    String[] all =
        (further.containsKey(choices) ? choices + " | " + further.get(choices) : choices)
            .split(" \\| ");
    return all[random.nextInt(all.length)];
  }
}
