package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static io.kylinmr.source.hive.direct.ViewSelect.child;
import static java.util.Objects.requireNonNull;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.RowResolver;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.parse.type.ExprNodeTypeCheck;
import org.apache.hadoop.hive.ql.parse.type.TypeCheckCtx;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/**
 * A view's columns and conditions as Hive's own expressions over the table behind it. A column is
 * typed only when it is asked for, so the others may use any function.
 */
final class ViewExpressions {
  /** A column is written out wherever it is used, so each view on a view can double the size. */
  private static final int MOST_PARTS = 100_000;

  private interface Column {
    ExprNodeDesc expression() throws NeedsHiveException;
  }

  private final List<Column> conditions = new ArrayList<>();
  private Map<String, Column> columns = new LinkedHashMap<>();
  private int parts;

  /** {@code texts} are those of the view and of the views that it is on, the outermost first. */
  ViewExpressions(List<String> texts, List<HiveTable.Field> table) throws NeedsHiveException {
    for (HiveTable.Field field : table) {
      columns.put(
          field.name(),
          () ->
              new ExprNodeColumnDesc(
                  TypeInfoUtils.getTypeInfoFromTypeString(field.type()),
                  Hive.lower(field.name()),
                  "",
                  false));
    }
    List<ViewSelect> selects = new ArrayList<>();
    for (String text : texts) {
      selects.addAll(ViewSelect.parse(text));
    }
    for (int level = selects.size() - 1; level >= 0; level--) {
      add(selects.get(level), columns);
    }
  }

  private void add(ViewSelect select, Map<String, Column> below) throws NeedsHiveException {
    ASTNode where = select.where();
    if (where != null) {
      conditions.add(() -> typed(where, select, below));
    }
    List<Map.Entry<String, Column>> selected = new ArrayList<>();
    for (ASTNode item : select.items()) {
      ASTNode value = child(item, 0);
      if (value.getType() == HiveParser.TOK_ALLCOLREF) {
        selected.addAll(below.entrySet());
      } else {
        String name =
            item.getChildCount() > 1
                ? ViewSelect.word(child(item, 1))
                : select.column(value).orElse("_C" + selected.size());
        selected.add(Map.entry(name, () -> typed(value, select, below)));
      }
    }
    columns = new LinkedHashMap<>();
    for (Map.Entry<String, Column> each : selected) {
      unless(columns.put(each.getKey(), each.getValue()) == null, "has two of %s", each.getKey());
    }
  }

  /** Each call makes a new one, since Hive's functions keep state. */
  ExprNodeDesc column(String name) throws NeedsHiveException {
    return find(name, columns);
  }

  /** What its WHEREs join with AND, the innermost first. */
  List<ExprNodeDesc> conditions() throws NeedsHiveException {
    List<ExprNodeDesc> all = new ArrayList<>();
    for (Column where : conditions) {
      ExprNodeDesc whole = where.expression();
      all.addAll(FunctionRegistry.isOpAnd(whole) ? whole.getChildren() : List.of(whole));
    }
    unless(
        all.stream().allMatch(condition -> condition.getTypeString().equals("boolean")),
        "has a value where a condition belongs");
    return all;
  }

  /** The names of the table's columns that an expression reads. */
  static List<String> inputsOf(ExprNodeDesc expression) {
    return Optional.ofNullable(expression.getCols()).orElse(List.of()).stream()
        .map(name -> name.toUpperCase(Locale.ROOT))
        .toList();
  }

  private ExprNodeDesc find(String name, Map<String, Column> among) throws NeedsHiveException {
    unless(among.containsKey(name), "names %s, which is no column", name);
    unless(++parts <= MOST_PARTS, "is too large");
    return requireNonNull(among.get(name)).expression();
  }

  private ExprNodeDesc typed(ASTNode value, ViewSelect select, Map<String, Column> below)
      throws NeedsHiveException {
    if (select.column(value).isPresent()) {
      return find(select.column(value).get(), below);
    }
    RowResolver resolver = new RowResolver();
    Map<String, ExprNodeDesc> inputs = new HashMap<>();
    for (ASTNode node : ViewSelect.nodes(value).toList()) {
      ViewFunctions.checkIsListed(node);
      String name = select.column(node).orElse("");
      if (below.containsKey(name) && !inputs.containsKey(name)) {
        ExprNodeDesc input = find(name, below);
        inputs.put(name, input);
        String alias = Hive.lower(select.alias());
        resolver.put(
            alias, Hive.lower(name), new ColumnInfo(name, input.getTypeInfo(), alias, false));
      }
    }
    try {
      TypeCheckCtx context = new TypeCheckCtx(resolver);
      ExprNodeDesc typed = ExprNodeTypeCheck.genExprNode(value, context).get(value);
      unless(typed != null, "has an error: %s", String.valueOf(context.getError()));
      return overTable(requireNonNull(typed), inputs);
    } catch (SemanticException e) {
      throw new NeedsHiveException("has an error: " + e.getMessage());
    }
  }

  /** A copy in which each of these inputs is written out. */
  private ExprNodeDesc overTable(ExprNodeDesc part, Map<String, ExprNodeDesc> inputs)
      throws NeedsHiveException {
    unless(++parts <= MOST_PARTS, "is too large");
    if (part instanceof ExprNodeColumnDesc column && inputs.containsKey(column.getColumn())) {
      return overTable(requireNonNull(inputs.get(column.getColumn())), Map.of());
    } else if (part instanceof ExprNodeGenericFuncDesc call) {
      List<ExprNodeDesc> operands = new ArrayList<>();
      for (ExprNodeDesc operand : call.getChildren()) {
        operands.add(overTable(operand, inputs));
      }
      return new ExprNodeGenericFuncDesc(
          call.getTypeInfo(),
          FunctionRegistry.cloneGenericUDF(call.getGenericUDF()),
          call.getFuncText(),
          ViewFunctions.asPlanned(call, operands));
    }
    unless(part.getChildren() == null, "takes a field of a struct");
    return part;
  }
}
