package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static io.kylinmr.source.hive.direct.ViewSelect.child;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFTimestamp;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFToDate;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** What a view may call in our tasks. None of it depends on the time, its zone or the user. */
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

  static boolean isOfTextOrTime(String name) {
    return OF_TEXT_OR_TIME.contains(name);
  }

  static String nameOf(ExprNodeGenericFuncDesc call) {
    return String.valueOf(call.getFuncText()).toLowerCase(Locale.ROOT);
  }

  /**
   * Hive's planner casts the text that some functions of time take, and a cast reads it otherwise
   * than they would.
   */
  static List<ExprNodeDesc> asPlanned(ExprNodeGenericFuncDesc call, List<ExprNodeDesc> operands) {
    boolean day = nameOf(call).matches("year|quarter|month|weekofyear|day");
    if (!(day || nameOf(call).matches("hour|minute|second|to_date"))
        || operands.get(0).getTypeString().matches("date|timestamp|interval_.*")) {
      return operands;
    }
    TypeInfo type = day ? TypeInfoFactory.dateTypeInfo : TypeInfoFactory.timestampTypeInfo;
    GenericUDF cast = day ? new GenericUDFToDate() : new GenericUDFTimestamp();
    return List.of(new ExprNodeGenericFuncDesc(type, cast, type.getTypeName(), operands));
  }
}
