package io.kylinmr.query.runtime;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.sql.Rex;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.function.Strict;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Replaces functions of text. Calcite's count an emoji twice and can split it, know no letters but
 * ASCII's, and join a last NULL as if it were empty. Nor can they be stopped, or count the text
 * that they make.
 */
public record TextFunctions(Rex rex) {

  /** By name and number of operands. */
  private static final Map<String, SqlOperator> REPLACEMENTS =
      Map.ofEntries(
          replacement("CHAR_LENGTH", 1, "length"),
          replacement("CHARACTER_LENGTH", 1, "length"),
          replacement("LENGTH", 1, "length"),
          replacement("SUBSTRING", 2, "rest"),
          replacement("SUBSTRING", 3, "substring"),
          replacement("LEFT", 2, "left"),
          replacement("RIGHT", 2, "right"),
          replacement("OVERLAY", 3, "overwrite"),
          replacement("OVERLAY", 4, "overlay"));

  /** Likewise, but these take the {@link Meter} first. */
  private static final Map<String, SqlOperator> METERED =
      Map.ofEntries(
          replacement("UPPER", 1, "upper"),
          replacement("LOWER", 1, "lower"),
          replacement("INITCAP", 1, "initcap"),
          search("POSITION", 2, "position"),
          search("POSITION", 3, "positionFrom"),
          search("POSITION", 4, "nthPosition"),
          search("REPLACE", 3, "replace"),
          search("SPLIT_PART", 3, "splitPart"),
          search("LIKE", 2, "like"),
          search("LIKE", 3, "likeEscaped"),
          search("SIMILAR TO", 2, "similar"),
          of(RegexFunctions.class, "REGEXP_MATCH", 3, "isFound"),
          of(RegexFunctions.class, "REGEXP_COUNT_FROM", 4, "count"),
          of(RegexFunctions.class, "REGEXP_SUBSTR_FROM", 6, "group"),
          of(RegexFunctions.class, "REGEXP_EXTRACT_GROUP", 3, "extract"),
          of(RegexFunctions.class, "REGEXP_REPLACE_WITH", 4, "replace"),
          of(TemplateFunctions.class, "TO_CHAR_OF_TIME", 2, "writeTime"),
          of(TemplateFunctions.class, "TO_TIMESTAMP_BY_TEMPLATE", 2, "readTime"),
          of(TemplateFunctions.class, "TO_CHAR_OF_NUMBER", 2, "writeNumber"),
          replacement("LPAD_OR_RPAD", 4, "pad"),
          search("SIMILAR TO", 3, "similarEscaped"));

  private static final SqlOperator COUNTED =
      Operators.scalar(Meter.class, "counted", ReturnTypes.ARG1);

  /** Java changes the case of some letters in quadratic time, so it gets pieces of this length. */
  private static final int PIECE = 256;

  /** The case of a sigma depends on the letters around it. */
  private static final int CONTEXT = 32;

  private static final SqlOperator FIT = operator("fit");
  private static final SqlOperator TRUTH =
      Operators.scalar(TextFunctions.class, "truth", ReturnTypes.VARCHAR_NULLABLE);
  private static final SqlOperator JOIN = operator("join");
  private static final SqlOperator JOINED = operator("joined");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");

  private static Map.Entry<String, SqlOperator> replacement(
      String function, int operands, String method) {
    return Map.entry(function + " " + operands, operator(method));
  }

  private static Map.Entry<String, SqlOperator> search(
      String function, int operands, String method) {
    return of(TextSearch.class, function, operands, method);
  }

  private static Map.Entry<String, SqlOperator> of(
      Class<?> owner, String function, int operands, String method) {
    return Map.entry(
        function + " " + operands, Operators.scalar(owner, method, ReturnTypes.ARG1_NULLABLE));
  }

  private static SqlOperator operator(String method) {
    return Operators.scalar(TextFunctions.class, method, ReturnTypes.ARG0_NULLABLE);
  }

  RexNode correct(RexCall call) {
    RexNode replaced = replace(call);
    return makesText(call) ? counted(replaced) : replaced;
  }

  private static boolean makesText(RexCall call) {
    RelDataType type = call.getType();
    if (call.isA(SqlKind.CAST)) {
      return type.getSqlTypeName() == SqlTypeName.CHAR;
    }
    // REPLACE counts its result before it makes it.
    return SqlTypeUtil.isString(type)
        && !call.isA(Set.of(SqlKind.CASE, SqlKind.COALESCE))
        && !call.getOperator().equals(SqlStdOperatorTable.REPLACE);
  }

  private RexNode counted(RexNode text) {
    return rex.call(text.getType(), COUNTED, Meter.operand(rex), text);
  }

  /** Joins two texts at a time, so that the result is counted before it has grown far. */
  private RexNode inHalves(RexCall concat, List<RexNode> parts) {
    return concat.clone(
        concat.getType(),
        Lists.partition(parts, (parts.size() + 1) / 2).stream()
            .map(half -> half.size() == 1 ? half.get(0) : counted(inHalves(concat, half)))
            .toList());
  }

  private RexNode replace(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (call.isA(SqlKind.CAST) && isCut(operands.get(0).getType(), call.getType())) {
      return rex.call(
          call.getType(),
          FIT,
          operands.get(0),
          rex.integer(call.getType().getPrecision()),
          rex.literal(call.getType().getSqlTypeName() == SqlTypeName.CHAR));
    } else if (call.isA(SqlKind.CAST)
        && SqlTypeUtil.isBoolean(call.getType())
        && SqlTypeUtil.isCharacter(operands.get(0).getType())) {
      return call.clone(call.getType(), List.of(rex.call(TRUTH, operands.get(0))));
    } else if (call.getOperator().equals(SqlLibraryOperators.CONCAT_WS)) {
      RelDataType text = rex.types().nullable(call.getType());
      RexNode separator = operands.get(0);
      RexNode all =
          Util.skip(operands).stream()
              .reduce((left, right) -> counted(rex.call(text, JOIN, separator, left, right)))
              .orElseThrow();
      return rex.call(call.getType(), JOINED, separator, all);
    } else if (call.getOperator().equals(SqlLibraryOperators.CONCAT_FUNCTION)) {
      return inHalves(call, operands);
    }
    String signature = call.getOperator().getName() + " " + operands.size();
    SqlOperator metered = METERED.get(signature);
    if (metered != null && !SqlTypeUtil.isBinary(operands.get(0).getType())) {
      List<RexNode> all = Stream.concat(Stream.of(Meter.operand(rex)), operands.stream()).toList();
      return rex.builder().makeCall(call.getType(), metered, all);
    }
    SqlOperator replacement = REPLACEMENTS.get(signature);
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

  /** Respells PostgreSQL's words for a boolean as the two that Calcite knows. */
  @Strict
  public static String truth(String text) {
    return switch (Ascii.toUpperCase(CharMatcher.is(' ').trimFrom(text))) {
      case "T", "Y", "YES", "ON", "1" -> "true";
      case "F", "N", "NO", "OFF", "0" -> "false";
      default -> text;
    };
  }

  /** Cuts the text if it is longer, as LPAD and RPAD do. */
  @Strict
  public static String pad(Object meter, String text, long length, String fill, boolean onLeft) {
    long missing = Math.max(0, length) - length(text);
    if (missing <= 0 || fill.isEmpty()) {
      return left(text, length);
    }
    Meter.checkLength(missing);
    ((Meter) meter).check();
    int size = length(fill);
    String padding = fill.repeat((int) (missing / size)) + left(fill, missing % size);
    return onLeft ? padding + text : text + padding;
  }

  public static @Nullable String join(
      @Nullable String separator, @Nullable String left, @Nullable String right) {
    return left == null || right == null ? (left == null ? right : left) : left + separator + right;
  }

  public static @Nullable String joined(@Nullable String separator, @Nullable String all) {
    return separator == null ? null : Objects.requireNonNullElse(all, "");
  }

  @Strict
  public static String upper(Object meter, String text) {
    return inPieces((Meter) meter, text, piece -> piece.toUpperCase(Locale.ROOT));
  }

  @Strict
  public static String lower(Object meter, String text) {
    return inPieces((Meter) meter, text, piece -> piece.toLowerCase(Locale.ROOT));
  }

  private static String inPieces(Meter meter, String text, UnaryOperator<String> change) {
    meter.check();
    if (text.length() <= PIECE) {
      return change.apply(text);
    }
    StringBuilder result = new StringBuilder(text.length());
    int end;
    for (int start = 0; start < text.length(); start = end) {
      meter.check();
      end = Math.min(text.length(), start + PIECE);
      end += end < text.length() && Character.isLowSurrogate(text.charAt(end)) ? 1 : 0;
      String before = text.substring(Math.max(0, start - CONTEXT), start);
      String after = text.substring(end, Math.min(text.length(), end + CONTEXT));
      String all = change.apply(before + text.substring(start, end) + after);
      result.append(
          all, change.apply(before).length(), all.length() - change.apply(after).length());
    }
    return result.toString();
  }

  @Strict
  public static String initcap(Object meter, String text) {
    return WORD.matcher(text)
        .replaceAll(
            word -> upper(meter, left(word.group(), 1)) + lower(meter, rest(word.group(), 2)));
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
