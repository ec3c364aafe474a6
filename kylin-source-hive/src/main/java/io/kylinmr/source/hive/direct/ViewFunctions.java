package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static io.kylinmr.source.hive.direct.ViewSelect.child;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.type.DataType;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.jspecify.annotations.Nullable;

/**
 * What a view may compute in our tasks. None of it depends on the time, its zone or the user, and
 * Hive's planner leaves its meaning as the type checker gives it.
 */
final class ViewFunctions {
  private static final Set<String> OF_TEXT_OR_TIME =
      names(
          """
          like rlike regexp concat concat_ws substr substring substring_index upper ucase lower
          lcase initcap trim ltrim rtrim length char_length character_length instr locate lpad rpad
          replace translate reverse regexp_replace regexp_extract get_json_object md5
          year quarter month day dayofmonth dayofweek weekofyear hour minute second to_date
          date_add date_sub datediff last_day add_months trunc""");

  private static final Set<String> OTHERS =
      names(
          """
          when case if coalesce nvl nullif greatest least in between isnull isnotnull istrue isfalse
          isnottrue isnotfalse abs round floor ceil ceiling pmod internal_interval
          tok_tinyint tok_smallint tok_int tok_bigint tok_double tok_decimal tok_string tok_varchar
          tok_date tok_timestamp""");

  private static final Set<String> NULL_TESTS = names("isnull isnotnull coalesce nvl <=>");
  private static final Set<String> DIVISIONS = names("/ % div mod pmod");

  private ViewFunctions() {}

  private static Set<String> names(String list) {
    return Set.copyOf(Splitter.on(CharMatcher.whitespace()).splitToList(list));
  }

  private static String nameOf(ASTNode function) {
    return child(function, 0).getText().toLowerCase(Locale.ROOT);
  }

  private static boolean isListed(String name) {
    return OTHERS.contains(name) || OF_TEXT_OR_TIME.contains(name);
  }

  /** An aggregate or an explode changes the rows, even in a column that nobody reads. */
  static void checkIsOfOneRow(ASTNode node) throws NeedsHiveException {
    if (node.getType() != HiveParser.TOK_FUNCTION
        || isListed(nameOf(node))
        || nameOf(node).startsWith("tok_")) {
      return;
    }
    String name = nameOf(node);
    // Asking for any but a built-in function would load its jars.
    unless(
        !name.contains(".") && FunctionRegistry.getFunctionNames().contains(name),
        "calls %s",
        name);
    try {
      FunctionInfo function = FunctionRegistry.getFunctionInfo(name);
      unless(function != null && function.isGenericUDF(), "calls %s", name);
    } catch (SemanticException e) {
      throw new NeedsHiveException("calls " + name);
    }
  }

  /** This comes before the type checker, which asks for a session for some functions. */
  static void checkIsListed(ASTNode node) throws NeedsHiveException {
    if (node.getType() == HiveParser.TOK_FUNCTION) {
      unless(isListed(nameOf(node)), "calls %s", nameOf(node).replace("tok_", "a cast to "));
    }
    unless(node.getType() != HiveParser.TOK_TIMESTAMPLOCALTZLITERAL, "has a time with a zone");
  }

  /** Refuses a typed call that Hive might not work out as its evaluator does here. */
  static void check(ExprNodeGenericFuncDesc call) throws NeedsHiveException {
    Set<Family> types = EnumSet.of(familyOf(call));
    for (ExprNodeDesc operand : call.getChildren()) {
      types.add(familyOf(operand));
    }
    String name = nameOf(call);
    boolean listed = OF_TEXT_OR_TIME.contains(name);
    // A vector has no negative zero, which Hive prints.
    unless(
        !types.contains(Family.DOUBLE) || !(listed || familyOf(call) == Family.TEXT),
        "has a double in %s",
        name);
    unless(comparesAlike(name, call.getChildren(), types), "has a %s that Hive rewrites", name);
    unless(!roundsConstant(call), "casts a constant to %s", call.getTypeString());
    unless(
        listed
            || types.stream().noneMatch(Family::isTime)
            || types.stream().noneMatch(Family::isNumber),
        "mixes times and numbers");
    // It throws where the others give NULL, and Hive may work it out for other rows than we do.
    unless(!name.equals("div") || !mayFail(call), "has a DIV that may be by zero");
    // Hive's planner holds that arithmetic is NULL only if an operand is, and rewrites such tests.
    unless(
        !NULL_TESTS.contains(name) || !hasPartThatMayFail(call),
        "tests whether arithmetic has failed");
  }

  /** Hive's planner turns these into plain comparisons, which convert and treat NULL otherwise. */
  private static boolean comparesAlike(
      String name, List<ExprNodeDesc> operands, Set<Family> types) {
    boolean textAndNumbers =
        types.contains(Family.TEXT) && types.stream().anyMatch(Family::isNumber);
    return switch (name) {
      case "in" -> !textAndNumbers && !types.contains(Family.DOUBLE);
      case "between" ->
          !textAndNumbers && operands.stream().skip(2).allMatch(end -> constantOf(end) != null);
      case "nullif", "<=>" -> isValueOf(operands.get(1), operands.get(0));
      case "case" ->
          IntStream.iterate(1, when -> when < operands.size() - 1, when -> when + 2)
              .allMatch(when -> isValueOf(operands.get(when), operands.get(0)));
      default -> true;
    };
  }

  /** Whether the other's type holds a value as it is. */
  private static boolean isValueOf(ExprNodeDesc value, ExprNodeDesc other) {
    String type = other.getTypeString();
    Object constant = constantOf(value);
    if (constant instanceof Integer number && type.matches("\\w*int|decimal.*")) {
      return DataType.parse(type).integerDigits() > number.toString().length();
    } else if (constant instanceof String text && type.startsWith("varchar")) {
      return DataType.parse(type).precision() >= text.length();
    }
    return type.equals(value.getTypeString()) && !type.equals("double");
  }

  /** Hive's planner leaves out a cast that would round a constant. */
  private static boolean roundsConstant(ExprNodeGenericFuncDesc call) {
    return nameOf(call).matches("\\w*int|decimal")
        && ViewExpressions.inputsOf(call).isEmpty()
        && !call.getChildren().get(0).getTypeString().matches("void|\\w*int");
  }

  private static @Nullable Object constantOf(ExprNodeDesc value) {
    return value instanceof ExprNodeConstantDesc constant ? constant.getValue() : null;
  }

  private static String nameOf(ExprNodeGenericFuncDesc call) {
    return String.valueOf(call.getFuncText()).toLowerCase(Locale.ROOT);
  }

  private static boolean hasPartThatMayFail(ExprNodeDesc value) {
    return value instanceof ExprNodeGenericFuncDesc call
        && (mayFail(call)
            || call.getChildren().stream().anyMatch(ViewFunctions::hasPartThatMayFail));
  }

  /** By dividing by zero, or with a decimal that has no digits to spare. */
  private static boolean mayFail(ExprNodeGenericFuncDesc call) {
    return call.getTypeString().startsWith("decimal(" + DataType.MAX_DECIMAL_DIGITS)
        || (DIVISIONS.contains(nameOf(call))
            && !String.valueOf(constantOf(call.getChildren().get(1)))
                .matches("-?[.0]*[1-9][.\\d]*"));
  }

  private static Family familyOf(ExprNodeDesc value) throws NeedsHiveException {
    String type = value.getTypeString();
    if (type.matches("void|interval_.*")) {
      return Family.NULL;
    }
    unless(
        type.matches("boolean|\\w*int|double|decimal.*|string|varchar.*|date|timestamp"),
        "computes with a %s",
        type);
    return Family.of(DataType.parse(type));
  }
}
