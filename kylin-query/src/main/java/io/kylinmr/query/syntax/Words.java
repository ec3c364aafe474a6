package io.kylinmr.query.syntax;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.Set;

/** Lists of words. */
public final class Words {
  /** They are names only in quotes, after AS, or beside a dot. */
  public static final Set<String> RESERVED =
      of(
          """
          ALL AND ANY ARRAY AS ASC ASOF ASYMMETRIC BETWEEN BOTH BY CASE CAST COLLATE CROSS CURRENT_DATE
          CURRENT_TIME CURRENT_TIMESTAMP DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FALSE FETCH FOR FROM
          FULL GROUP HAVING ILIKE IN INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEADING LEFT LIKE LIMIT
          LOCALTIME LOCALTIMESTAMP MATCH_CONDITION MATCH_RECOGNIZE MINUS NATURAL NOT NULL OFFSET ON ONLY
          OR ORDER OUTER OVER OVERLAPS PLACING QUALIFY RECURSIVE RIGHT RLIKE SELECT SET SIMILAR SOME
          SYMMETRIC TABLE TABLESAMPLE THEN TO TRAILING TRUE UESCAPE UNION UNKNOWN UNNEST USING VALUES WHEN
          WHERE WINDOW WITH WITHIN WITHOUT
          """);

  /** The types whose name makes a literal of the text after it. */
  static final Set<String> BEFORE_LITERAL = of("DATE TIME TIMESTAMP INTERVAL");

  static final Set<String> UNITS =
      of(
          "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND YEARS QUARTERS MONTHS WEEKS DAYS HOURS MINUTES SECONDS");

  static final Set<String> STARTING_A_QUERY = of("SELECT WITH VALUES TABLE (");

  private Words() {}

  public static Set<String> of(String text) {
    return Set.copyOf(Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(text));
  }
}
