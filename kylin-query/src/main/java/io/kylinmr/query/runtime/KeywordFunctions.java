package io.kylinmr.query.runtime;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.sql.Rex;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.linq4j.function.Strict;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Replaces the functions that take a keyword, such as the BOTH of TRIM or the YEAR of EXTRACT, with
 * ones that get it as a value. Inside a CASE, Calcite's code forgets a keyword that it has already
 * met outside, and then fails or trims nothing.
 */
public record KeywordFunctions(Rex rex) {
  private static final SqlOperator TRIM = operator("trim");
  private static final SqlOperator EXTRACT = operator("extract");
  private static final SqlOperator FLOOR = operator("floor");
  private static final SqlOperator CEIL = operator("ceil");

  private static final int MOST_CHARACTERS_SEARCHED = 16;
  private static final Map<TimeUnitRange, TemporalUnit> UNITS =
      Map.of(
          TimeUnitRange.YEAR, ChronoUnit.YEARS,
          TimeUnitRange.QUARTER, IsoFields.QUARTER_YEARS,
          TimeUnitRange.MONTH, ChronoUnit.MONTHS,
          TimeUnitRange.WEEK, ChronoUnit.WEEKS,
          TimeUnitRange.DAY, ChronoUnit.DAYS,
          TimeUnitRange.HOUR, ChronoUnit.HOURS,
          TimeUnitRange.MINUTE, ChronoUnit.MINUTES,
          TimeUnitRange.SECOND, ChronoUnit.SECONDS);
  private static final Set<TimeUnitRange> OTHER_PARTS =
      Set.of(
          TimeUnitRange.EPOCH,
          TimeUnitRange.DOW,
          TimeUnitRange.DOY,
          TimeUnitRange.ISODOW,
          TimeUnitRange.ISOYEAR);

  private static final Set<SqlOperator> OF_A_DAY =
      Set.of(
          SqlStdOperatorTable.LAST_DAY, SqlLibraryOperators.DAYNAME, SqlLibraryOperators.MONTHNAME);

  private static SqlOperator operator(String method) {
    return Operators.scalar(KeywordFunctions.class, method, ReturnTypes.ARG1_NULLABLE);
  }

  RexNode correct(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (call.isA(SqlKind.TRIM)) {
      return rex.builder().makeCall(call.getType(), TRIM, operands);
    }
    if (OF_A_DAY.contains(call.getOperator())) {
      // Calcite would take a time before 1970 for one of the next day.
      RelDataType date = rex.types().createSqlType(SqlTypeName.DATE);
      return call.clone(call.getType(), List.of(rex.coerce(operands.get(0), date)));
    }
    boolean extract = call.isA(SqlKind.EXTRACT);
    if (operands.size() != 2 || !(extract || call.isA(Set.of(SqlKind.FLOOR, SqlKind.CEIL)))) {
      return call;
    }
    RexNode keyword = operands.get(extract ? 0 : 1);
    RexNode time = operands.get(extract ? 1 : 0);
    if (!(keyword instanceof RexLiteral literal && literal.getValue() instanceof TimeUnitRange unit)
        || !(UNITS.containsKey(unit) || (extract && OTHER_PARTS.contains(unit)))
        || !Set.of(SqlTypeName.DATE, SqlTypeName.TIMESTAMP)
            .contains(time.getType().getSqlTypeName())) {
      return call;
    }
    RelDataType timestamp = rex.types().of(SqlTypeName.TIMESTAMP, time.getType().isNullable());
    RexNode millis = rex.builder().ensureType(timestamp, time, false);
    if (extract) {
      return rex.call(call.getType(), EXTRACT, keyword, millis);
    }
    RexNode rounded = rex.call(timestamp, call.isA(SqlKind.FLOOR) ? FLOOR : CEIL, keyword, millis);
    return rex.builder().ensureType(call.getType(), rounded, false);
  }

  @Strict
  public static String trim(SqlTrimFunction.Flag side, String characters, String text) {
    IntPredicate isTrimmed =
        characters.length() <= MOST_CHARACTERS_SEARCHED
            ? character -> characters.indexOf(character) >= 0
            : characters.codePoints().collect(BitSet::new, BitSet::set, BitSet::or)::get;
    int start = 0;
    int end = text.length();
    while (side != SqlTrimFunction.Flag.TRAILING
        && start < end
        && isTrimmed.test(text.codePointAt(start))) {
      start = text.offsetByCodePoints(start, 1);
    }
    while (side != SqlTrimFunction.Flag.LEADING
        && start < end
        && isTrimmed.test(text.codePointBefore(end))) {
      end = text.offsetByCodePoints(end, -1);
    }
    return text.substring(start, end);
  }

  @Strict
  public static long extract(TimeUnitRange part, long millis) {
    return switch (part) {
      case EPOCH -> Math.floorDiv(millis, DateTimeUtils.MILLIS_PER_SECOND);
      case HOUR, MINUTE, SECOND -> DateTimeUtils.unixTimestampExtract(part, millis);
      default ->
          DateTimeUtils.unixDateExtract(part, Math.floorDiv(millis, DateTimeUtils.MILLIS_PER_DAY));
    };
  }

  @Strict
  public static long floor(TimeUnitRange unit, long millis) {
    return startOf(unit, millis).toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  @Strict
  public static long ceil(TimeUnitRange unit, long millis) {
    return startOf(unit, millis - 1)
        .plus(1, requireNonNull(UNITS.get(unit)))
        .toInstant(ZoneOffset.UTC)
        .toEpochMilli();
  }

  /** Weeks start on Sunday, as in Calcite. */
  private static LocalDateTime startOf(TimeUnitRange unit, long millis) {
    LocalDateTime time = CalciteValues.timeOf(millis);
    LocalDateTime day = time.truncatedTo(ChronoUnit.DAYS);
    return switch (unit) {
      case YEAR -> day.withDayOfYear(1);
      case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
      case MONTH -> day.withDayOfMonth(1);
      case WEEK -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.SUNDAY));
      default -> time.truncatedTo(requireNonNull(UNITS.get(unit)));
    };
  }
}
