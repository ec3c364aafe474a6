package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static io.kylinmr.source.hive.direct.ViewExpressions.inputsOf;

import com.google.common.collect.Iterables;
import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.type.DataType;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.jspecify.annotations.Nullable;

/**
 * Admits the forms in a view whose values are the same with and without Hive's planner, which our
 * tasks do not run. It changes values in four ways:
 *
 * <ul>
 *   <li>It converts unlike operands by rules of its own. So operands must be of one kind.
 *   <li>It makes constants of what a condition settles. These lose their types, and casts that
 *       would round them are left out. So what depends on a type needs operands that vary.
 *   <li>It holds that arithmetic is NULL only if an operand is. So no test for NULL, written or
 *       derived, may be of arithmetic that can fail.
 *   <li>It takes some casts for lossless that are not, and looks through them.
 * </ul>
 */
final class StableForms {
  private static final Set<String> CHOICES = Set.of("when", "case", "if", "coalesce", "nvl");
  private static final Set<String> DIVISIONS = Set.of("/", "%", "div", "mod", "pmod");

  /** The columns that the view's conditions may narrow to one value. */
  private final Set<String> settled = new HashSet<>();

  private StableForms() {}

  static void check(List<ExprNodeDesc> conditions, List<ExprNodeDesc> values)
      throws NeedsHiveException {
    StableForms forms = new StableForms();
    conditions.stream()
        .filter(condition -> !leavesManyValues(condition))
        .forEach(condition -> forms.settled.addAll(inputsOf(condition)));
    for (ExprNodeDesc condition : conditions) {
      forms.check(condition, true);
    }
    for (ExprNodeDesc value : values) {
      forms.check(value, false);
    }
  }

  /** It takes an upper bound that is included, or an equality, to leave just one. */
  private static boolean leavesManyValues(ExprNodeDesc condition) {
    List<ExprNodeDesc> sides = operandsOf(condition);
    return nameOf(condition).matches("[<>]|>=|<>|!=|isnotnull")
        && sides.get(0) instanceof ExprNodeColumnDesc
        && sides.stream().skip(1).allMatch(ExprNodeConstantDesc.class::isInstance);
  }

  private void check(ExprNodeDesc value, boolean inCondition) throws NeedsHiveException {
    if (!(value instanceof ExprNodeGenericFuncDesc)) {
      // The planner has no NaN, and sorts text by UTF-16 where tasks go by UTF-8.
      Object constant = constantOf(value);
      unless(
          !(constant instanceof Double number && !Double.isFinite(number))
              && String.valueOf(constant).chars().noneMatch(it -> Character.isSurrogate((char) it)),
          "has the constant %s",
          String.valueOf(constant));
      return;
    }
    for (ExprNodeDesc part : Iterables.concat(List.of(value), operandsOf(value))) {
      unless(
          part.getTypeString()
              .matches(
                  "void|interval_.*|boolean|\\w*int|double|decimal.*|string|varchar.*|date|timestamp"),
          "computes with a %s",
          part.getTypeString());
    }
    for (ExprNodeDesc operand : operandsOf(value)) {
      check(operand, inCondition);
    }
    unless(isStable(value, inCondition), "has a %s that Hive may rewrite", describe(value));
    unless(
        !dependsOnTypes(value) || varies(value),
        "has a %s of what Hive may make a constant",
        describe(value));
  }

  private static String describe(ExprNodeDesc call) {
    return isCast(call) ? "cast to " + call.getTypeString() : nameOf(call);
  }

  private static boolean isStable(ExprNodeDesc call, boolean inCondition) {
    List<ExprNodeDesc> all = operandsOf(call);
    String name = nameOf(call);
    Set<Family> kinds = kindsOf(all);
    if (isCast(call)) {
      return isStableCast(call, inCondition);
    } else if (inCondition && name.matches("when|case|if") && kindOf(call) == Family.BOOLEAN) {
      // Hive folds these as if NULL were false, even under a NOT.
      return false;
    }
    return switch (name) {
      case "and", "or", "not", "!", "istrue", "isfalse", "isnottrue", "isnotfalse" ->
          kinds.equals(Set.of(Family.BOOLEAN));
      // A comparison of something with itself becomes a test for NULL.
      case "=", "==", "<>", "!=", "<", "<=", ">", ">=" ->
          areComparable(all) && (all.stream().anyMatch(StableForms::isConstant) || !mayFail(call));
      case "between" ->
          areComparable(all.subList(1, all.size()))
              && all.stream().skip(2).allMatch(StableForms::isConstant)
              && (kindOf(all.get(1)) == Family.DOUBLE || !kinds.contains(Family.DOUBLE));
      case "in" -> areComparable(all) && all.stream().skip(1).allMatch(it -> isListable(it, all));
      case "isnull", "isnotnull" -> !mayFail(call);
      case "<=>" -> isValueOf(all.get(1), all.get(0)) && !mayFail(call);
      case "nullif" -> isValueOf(all.get(1), all.get(0));
      case "coalesce", "nvl" -> areAlike(all) && !mayFail(call);
      case "greatest", "least" -> areAlike(all);
      case "when", "if" -> isStableChoice(all, null);
      case "case" -> isStableChoice(all.subList(1, all.size()), all.get(0));
      case "+", "-" ->
          areNumbers(kinds) || (kindOf(call).isTime() && kinds.contains(Family.INTERVAL));
      case "*", "/", "%", "mod", "pmod", "negative", "abs", "round", "floor", "ceil", "ceiling" ->
          areNumbers(kinds);
      // It throws where the others give NULL, and Hive may work it out for other rows than we do.
      case "div" -> kinds.equals(Set.of(Family.INTEGER)) && !mayFail(call);
      case "&", "|", "^" -> kinds.equals(Set.of(Family.INTEGER));
      case "internal_interval" -> inputsOf(call).isEmpty();
      // A vector has no negative zero, which Hive prints.
      default -> ViewFunctions.isOfTextOrTime(name) && !kinds.contains(Family.DOUBLE);
    };
  }

  private static boolean isStableCast(ExprNodeDesc cast, boolean inCondition) {
    ExprNodeDesc operand = operandsOf(cast).get(0);
    Family from = kindOf(operand);
    Family to = kindOf(cast);
    // Of a number cast to text and on, the planner keeps only the second cast.
    if (from == Family.TEXT && isCast(operand) && kindOf(operandsOf(operand).get(0)).isNumber()) {
      return false;
    } else if (to == Family.TEXT) {
      // From CAST(s AS VARCHAR(1)) = 'a' it concludes that s is 'a'.
      return from != Family.DOUBLE && !(inCondition && nameOf(cast).equals("varchar"));
    }
    return from == Family.NULL
        || from == Family.TEXT
        || (to.isTime() ? from.isTime() : from.isNumber() || from == Family.BOOLEAN);
  }

  /** Pairs of a test and a result, and perhaps one more result. */
  private static boolean isStableChoice(List<ExprNodeDesc> parts, @Nullable ExprNodeDesc subject) {
    List<ExprNodeDesc> results = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      ExprNodeDesc part = parts.get(i);
      if (i % 2 == 1 || i == parts.size() - 1) {
        results.add(part);
      } else if (subject == null
          ? kindOf(part) != Family.BOOLEAN
          : !isConstant(part) || !isValueOf(part, subject)) {
        return false;
      }
    }
    return areAlike(results);
  }

  /** The planner drops a fraction from a list for integers, and so a NULL becomes false. */
  private static boolean isListable(ExprNodeDesc item, List<ExprNodeDesc> in) {
    Family kind = kindOf(in.get(0));
    return isConstant(item)
        && kind != Family.DOUBLE
        && (kindOf(item) == kind
            || (kind == Family.DECIMAL && kindOf(item) == Family.INTEGER)
            || (kind == Family.DATE && kindOf(item) == Family.TEXT));
  }

  /** Times may also stand beside their plainest spelling. */
  private static boolean areComparable(List<ExprNodeDesc> values) {
    Set<Family> kinds = kindsOf(values);
    boolean days = kinds.contains(Family.DATE);
    return kinds.stream().anyMatch(Family::isTime)
        ? values.stream().allMatch(it -> kindOf(it).isTime() || spellsTime(constantOf(it), days))
        : areAlike(values);
  }

  private static boolean spellsTime(@Nullable Object constant, boolean onlyDays) {
    if (!(constant instanceof String text)
        || !text.matches("[1-9]\\d{3}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?")) {
      return false;
    }
    try {
      if (text.contains(" ")) {
        LocalDateTime.parse(text.replace(' ', 'T'));
        return !onlyDays;
      }
      LocalDate.parse(text);
      return true;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  /** Of one kind, or numbers that meet as doubles or in a decimal that holds them all. */
  private static boolean areAlike(List<ExprNodeDesc> values) {
    Set<Family> kinds = kindsOf(values);
    if (!areNumbers(kinds)) {
      return kinds.size() <= 1 && !kinds.contains(Family.INTERVAL);
    }
    int whole = 0;
    int scale = 0;
    for (ExprNodeDesc value : values) {
      if (kindOf(value).isExact()) {
        whole = Math.max(whole, typeOf(value).integerDigits());
        scale = Math.max(scale, typeOf(value).scale());
      }
    }
    return whole + scale <= DataType.MAX_DECIMAL_DIGITS;
  }

  private static boolean areNumbers(Set<Family> kinds) {
    return !kinds.isEmpty() && kinds.stream().allMatch(Family::isNumber);
  }

  /** Whether the other's type holds a value as it is. */
  private static boolean isValueOf(ExprNodeDesc value, ExprNodeDesc other) {
    String type = other.getTypeString();
    Object constant = constantOf(value);
    if (constant instanceof Integer number && kindOf(other).isExact()) {
      return typeOf(other).integerDigits() > number.toString().length();
    } else if (constant instanceof String text && type.startsWith("varchar")) {
      return typeOf(other).precision() >= text.length();
    }
    return type.equals(value.getTypeString()) && !type.equals("double");
  }

  /** Whether it rounds, cuts or pads, as its own type or its operands' types say. */
  private static boolean dependsOnTypes(ExprNodeDesc call) {
    ExprNodeDesc first = operandsOf(call).get(0);
    if (kindsOf(operandsOf(call)).contains(Family.DECIMAL)
        && (kindOf(call) == Family.TEXT || ViewFunctions.isOfTextOrTime(nameOf(call)))) {
      return true;
    } else if (isCast(call)) {
      return kindOf(call).isExact() && !fits(first, call);
    }
    return hasNoSpareDigits(call)
        || (kindOf(call) == Family.DECIMAL && nameOf(call).equals("/"))
        || (call.getTypeString().startsWith("varchar") && !CHOICES.contains(nameOf(call)));
  }

  private static boolean fits(ExprNodeDesc value, ExprNodeDesc cast) {
    return kindOf(value) == Family.NULL
        || isValueOf(value, cast)
        || (kindOf(value).isExact()
            && typeOf(value).scale() <= typeOf(cast).scale()
            && typeOf(value).integerDigits() < typeOf(cast).integerDigits());
  }

  /** Whether no part can become a constant, or lose a branch, and so change its type. */
  private boolean varies(ExprNodeDesc value) {
    return !inputsOf(value).isEmpty()
        && !CHOICES.contains(nameOf(value))
        && inputsOf(value).stream().noneMatch(settled::contains)
        && operandsOf(value).stream().allMatch(it -> isConstant(it) || varies(it));
  }

  /** By dividing by zero, or with a decimal that has no digits to spare, in any of its parts. */
  private static boolean mayFail(ExprNodeDesc value) {
    List<ExprNodeDesc> operands = operandsOf(value);
    return hasNoSpareDigits(value)
        || (DIVISIONS.contains(nameOf(value))
            && !String.valueOf(constantOf(operands.get(1))).matches("-?[.0]*[1-9][.\\d]*"))
        || operands.stream().anyMatch(StableForms::mayFail);
  }

  private static boolean hasNoSpareDigits(ExprNodeDesc value) {
    return nameOf(value).matches("[-+*/]|round|floor|ceil|ceiling")
        && value.getTypeString().startsWith("decimal(" + DataType.MAX_DECIMAL_DIGITS);
  }

  private static boolean isCast(ExprNodeDesc value) {
    return nameOf(value).matches("\\w*int|double|decimal|string|varchar|date|timestamp");
  }

  private static String nameOf(ExprNodeDesc value) {
    return value instanceof ExprNodeGenericFuncDesc call ? ViewFunctions.nameOf(call) : "";
  }

  private static List<ExprNodeDesc> operandsOf(ExprNodeDesc value) {
    return value instanceof ExprNodeGenericFuncDesc call ? call.getChildren() : List.of();
  }

  private static boolean isConstant(ExprNodeDesc value) {
    return constantOf(value) != null;
  }

  private static @Nullable Object constantOf(ExprNodeDesc value) {
    return value instanceof ExprNodeConstantDesc constant ? constant.getValue() : null;
  }

  private static DataType typeOf(ExprNodeDesc value) {
    return DataType.parse(value.getTypeString());
  }

  /** A NULL goes with any kind, and is left out. */
  private static Set<Family> kindsOf(List<ExprNodeDesc> values) {
    Set<Family> kinds = EnumSet.noneOf(Family.class);
    values.forEach(value -> kinds.add(kindOf(value)));
    kinds.remove(Family.NULL);
    return kinds;
  }

  private static Family kindOf(ExprNodeDesc value) {
    String type = value.getTypeString();
    return type.equals("void")
        ? Family.NULL
        : type.startsWith("interval_") ? Family.INTERVAL : Family.of(typeOf(value));
  }
}
