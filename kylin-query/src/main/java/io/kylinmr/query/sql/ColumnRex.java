package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Computation;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of a computed column, validated and converted by the very steps that a query takes.
 *
 * @param node with the computed columns that it names written out
 * @param inputs the source's columns, which it refers to by position
 * @param names as in {@link Computation#names}
 */
public record ColumnRex(RexNode node, List<ColumnRef> inputs, Map<String, String> names) {
  /** Each part takes a vector in every mapper. */
  public static final int MAX_PARTS = 5000;

  private static final String SELECT = "SELECT ";

  /** The parameters are an {@link ExpressionCompiler}'s. */
  public static ColumnRex of(
      String sql,
      @Nullable DataType declared,
      Function<String, ColumnRef> columns,
      RexExecutor constants) {
    // Kylin 5 may quote names as Spark does.
    SqlParser.Config dialect =
        SqlText.dialect(
            sql.contains("`") && !sql.contains("\"") ? Map.of("quoting", "BACK_TICK") : Map.of());
    Map<String, String> names = new HashMap<>();
    List<ColumnRef> named = new ArrayList<>();
    SqlNode value =
        numbered(
            parse(sql, dialect),
            name -> {
              ColumnRef column = columns.apply(name);
              names.put(name, column.toString());
              return placeIn(named, column);
            });
    SqlSelect select = (SqlSelect) SqlText.parse("SELECT 1, 1 FROM T", dialect);
    select.getSelectList().set(0, value);
    RelNode rel = LogicalPlan.of(select, schemaOf(named), dialect, constants).rel();
    Rex rex = Rex.of(rel);
    List<ColumnRef> inputs = new ArrayList<>();
    List<RexNode> values = new ArrayList<>();
    for (ColumnRef column : named) {
      if (column.isComputed()) {
        ColumnRex inner = of(column, columns, constants);
        values.add(
            Rex.substitute(inner.node, input -> refTo(inner.inputs.get(input), inputs, rex)));
      } else {
        values.add(refTo(column, inputs, rex));
      }
    }
    RexNode whole = Rex.substitute(valueOf(rel), values::get);
    if (whole.nodeCount() > MAX_PARTS) {
      throw tooLarge();
    }
    RexNode node = simplified(whole, rex, constants);
    // Text is stored whole, whatever length is declared.
    RelDataType type =
        SqlTypeUtil.isCharacter(node.getType())
            ? rex.types().nullable(SqlTypeName.VARCHAR)
            : declared == null ? rex.types().nullable(node.getType()) : rex.types().of(declared);
    return new ColumnRex(rex.retype(node, type), List.copyOf(inputs), names);
  }

  /** Of a column that has been compiled. {@code columns} need only know ALIAS.COLUMN. */
  public static ColumnRex of(
      ColumnRef computed, Function<String, ColumnRef> columns, RexExecutor constants) {
    Computation computation = requireNonNull(computed.computation());
    Function<String, ColumnRef> own =
        name -> columns.apply(computation.names().getOrDefault(name, name));
    return of(computation.sql(), computed.type(), own, constants);
  }

  /** The form that Calcite gives an expression in a list after SELECT, but not everywhere. */
  public static RexNode simplified(RexNode node, Rex rex, RexExecutor constants) {
    return rex.expandSearch(
        new RexSimplify(rex.builder(), RelOptPredicateList.EMPTY, constants)
            .simplifyPreservingType(node));
  }

  public static InvalidInputException tooLarge() {
    return new InvalidInputException(
        "It is too large, or nested too deeply. Simplify it, or compute it in a view.");
  }

  private static SqlNode parse(String sql, SqlParser.Config dialect) {
    SqlNode parsed = SqlText.parse(SELECT + sql, dialect);
    if (!(parsed instanceof SqlSelect select)
        || select.isDistinct()
        || select.getSelectList().size() != 1
        || select.getSelectList().get(0).getKind() == SqlKind.AS
        || Stream.of(
                select.getFrom(),
                select.getWhere(),
                select.getGroup(),
                select.getHaving(),
                select.getQualify())
            .anyMatch(Objects::nonNull)) {
      throw new InvalidInputException(
          "This must be one expression, with no alias and no clause after it.");
    }
    return select.getSelectList().get(0);
  }

  /** The expression over the columns C0, C1 and so on. */
  private static SqlNode numbered(SqlNode expression, ToIntFunction<String> numbers) {
    return requireNonNull(
        expression.accept(
            new SqlShuttle() {
              @Override
              public @Nullable SqlNode visit(SqlCall call) {
                if (call.isA(SqlKind.QUERY)) {
                  throw new InvalidInputException(
                      "It has a subquery. Join that table in the model, or use a view.");
                }
                return super.visit(call);
              }

              @Override
              public SqlNode visit(SqlDynamicParam parameter) {
                throw new InvalidInputException("It has a parameter. Write the value itself.");
              }

              @Override
              public SqlNode visit(SqlIdentifier name) {
                boolean clock =
                    name.toString().matches("CURRENT_(DATE|TIME|TIMESTAMP)|LOCALTIME(STAMP)?");
                return name.isStar() || (clock && !name.isComponentQuoted(0))
                    ? name
                    : new SqlIdentifier(
                        "C" + numbers.applyAsInt(String.join(".", name.names)),
                        name.getParserPosition());
              }
            }));
  }

  private static RexNode valueOf(RelNode select) {
    if (!(select instanceof Project project)
        || !(project.getInput() instanceof TableScan)
        || project.containsOver()) {
      throw new InvalidInputException(
          "It has an aggregate or a window function, but may look at only one row at a time. Make each aggregate a measure, and combine them in the query.");
    } else if (project.getProjects().size() != 2) {
      throw new InvalidInputException("This must be one expression, and * is none.");
    }
    RexNode value = project.getProjects().get(0);
    value.accept(
        Rex.rewritingCalls(
            call -> {
              if (call.getOperator().isDynamicFunction() || !call.getOperator().isDeterministic()) {
                throw new InvalidInputException(
                    "It uses %s, so it would give the same row another value each time. Leave that part to the query."
                        .formatted(call.getOperator().getName()));
              }
              return call;
            }));
    return value;
  }

  private static ProjectSchema schemaOf(List<ColumnRef> named) {
    List<Column> columns = new ArrayList<>();
    named.forEach(column -> columns.add(new Column("C" + columns.size(), column.type())));
    columns.add(new Column("UNUSED", DataType.BIGINT));
    columns.add(new Column("SPARE", DataType.BIGINT)); // So * never stands for just one.
    return new ProjectSchema(List.of(new Table(TableName.parse("T"), columns, false)));
  }

  private static RexNode refTo(ColumnRef column, List<ColumnRef> inputs, Rex rex) {
    return new RexInputRef(placeIn(inputs, column), rex.types().of(column.type()));
  }

  private static int placeIn(List<ColumnRef> columns, ColumnRef column) {
    if (!columns.contains(column)) {
      columns.add(column);
    }
    return columns.indexOf(column);
  }
}
