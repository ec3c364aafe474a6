package io.kylinmr.query.runtime;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.sql.Rex;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.calcite.linq4j.function.Strict;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Replaces functions of text. Calcite's count an emoji twice and can split it, know no letters but
 * ASCII's, and join a last NULL as if it were empty.
 */
public record TextFunctions(Rex rex) {

  /** By name and number of operands. */
  private static final Map<String, SqlOperator> REPLACEMENTS =
      Map.ofEntries(
          replacement("CHAR_LENGTH", 1, "length"),
          replacement("CHARACTER_LENGTH", 1, "length"),
          replacement("LENGTH", 1, "length"),
          replacement("POSITION", 2, "position"),
          replacement("POSITION", 3, "positionFrom"),
          replacement("POSITION", 4, "nthPosition"),
          replacement("SUBSTRING", 2, "rest"),
          replacement("SUBSTRING", 3, "substring"),
          replacement("LEFT", 2, "left"),
          replacement("RIGHT", 2, "right"),
          replacement("OVERLAY", 3, "overwrite"),
          replacement("OVERLAY", 4, "overlay"),
          replacement("INITCAP", 1, "initcap"));

  private static final SqlOperator FIT = operator("fit");
  private static final SqlOperator JOIN = operator("join");
  private static final SqlOperator JOINED = operator("joined");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");

  private static Map.Entry<String, SqlOperator> replacement(
      String function, int operands, String method) {
    return Map.entry(function + " " + operands, operator(method));
  }

  private static SqlOperator operator(String method) {
    return Operators.scalar(TextFunctions.class, method, ReturnTypes.ARG0_NULLABLE);
  }

  RexNode correct(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (call.isA(SqlKind.CAST) && isCut(operands.get(0).getType(), call.getType())) {
      return rex.call(
          call.getType(),
          FIT,
          operands.get(0),
          rex.integer(call.getType().getPrecision()),
          rex.literal(call.getType().getSqlTypeName() == SqlTypeName.CHAR));
    } else if (call.getOperator().equals(SqlLibraryOperators.CONCAT_WS)) {
      RelDataType text = rex.types().nullable(call.getType());
      RexNode separator = operands.get(0);
      RexNode all =
          Util.skip(operands).stream()
              .reduce((left, right) -> rex.call(text, JOIN, separator, left, right))
              .orElseThrow();
      return rex.call(call.getType(), JOINED, separator, all);
    }
    SqlOperator replacement =
        REPLACEMENTS.get(call.getOperator().getName() + " " + operands.size());
    return replacement != null && SqlTypeUtil.isCharacter(operands.get(0).getType())
        ? rex.builder().makeCall(call.getType(), replacement, operands)
        : call;
  }

  private static boolean isCut(RelDataType from, RelDataType to) {
    return SqlTypeUtil.isCharacter(from)
        && SqlTypeUtil.isCharacter(to)
        && to.getPrecision() >= 0
        && (from.getPrecision() < 0 || from.getPrecision() > to.getPrecision());
  }

  @Strict
  public static String fit(String text, int length, boolean padded) {
    return left(text, length) + " ".repeat(padded ? Math.max(0, length - length(text)) : 0);
  }

  public static @Nullable String join(
      @Nullable String separator, @Nullable String left, @Nullable String right) {
    return left == null || right == null ? (left == null ? right : left) : left + separator + right;
  }

  public static @Nullable String joined(@Nullable String separator, @Nullable String all) {
    return separator == null ? null : Objects.requireNonNullElse(all, "");
  }

  @Strict
  public static String initcap(String text) {
    return WORD.matcher(text)
        .replaceAll(
            word ->
                left(word.group(), 1).toUpperCase(Locale.ROOT)
                    + rest(word.group(), 2).toLowerCase(Locale.ROOT));
  }

  @Strict
  public static String overwrite(String text, String part, long first) {
    return overlay(text, part, first, length(part));
  }

  @Strict
  public static String overlay(String text, String part, long first, long count) {
    if (first < 1) {
      throw new InvalidInputException(
          "OVERLAY was given the position %d. Guard against it with CASE.".formatted(first));
    }
    return left(text, first - 1) + part + rest(text, Math.addExact(first, count));
  }

  @Strict
  public static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  @Strict
  public static int position(String part, String text) {
    int index = text.indexOf(part);
    return index < 0 ? 0 : text.codePointCount(0, index) + 1;
  }

  @Strict
  public static int positionFrom(String part, String text, long from) {
    return nthPosition(part, text, from, 1);
  }

  /** A negative {@code from} counts from the end, and searches backwards. */
  @Strict
  public static int nthPosition(String part, String text, long from, long occurrence) {
    if (from == 0 || occurrence < 1) {
      throw new InvalidInputException(
          "POSITION or INSTR was given the start %d and the occurrence %d. Both count from 1."
              .formatted(from, occurrence));
    }
    long skipped = from > 0 ? from - 1 : length(text) + from;
    if (skipped < 0 || skipped > length(text)) {
      return 0;
    }
    int step = Long.signum(from);
    int index = indexAfter(text, skipped);
    for (long left = occurrence; index >= 0 && index <= text.length(); index += step) {
      if (text.startsWith(part, index) && --left == 0) {
        return text.codePointCount(0, index) + 1;
      }
    }
    return 0;
  }

  @Strict
  public static String rest(String text, long first) {
    return text.substring(indexAfter(text, first - 1));
  }

  @Strict
  public static String substring(String text, long first, long count) {
    if (count < 0) {
      throw new InvalidInputException(
          "SUBSTRING was given the length %d. Guard against it with CASE.".formatted(count));
    }
    return text.substring(
        indexAfter(text, first - 1), indexAfter(text, Math.addExact(first - 1, count)));
  }

  @Strict
  public static String left(String text, long count) {
    return text.substring(0, indexAfter(text, count));
  }

  @Strict
  public static String right(String text, long count) {
    return text.substring(indexAfter(text, length(text) - count));
  }

  private static int indexAfter(String text, long characters) {
    return text.offsetByCodePoints(0, (int) Math.max(0, Math.min(length(text), characters)));
  }
}
