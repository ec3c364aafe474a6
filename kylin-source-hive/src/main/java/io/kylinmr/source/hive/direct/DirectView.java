package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static java.util.Objects.requireNonNull;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.files.RangeFilter;
import io.kylinmr.source.hive.direct.DirectTable.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.jspecify.annotations.Nullable;

/**
 * Some columns of a view that selects, filters and computes from one table, or from such a view.
 */
final class DirectView {
  private static final int MOST_VIEWS = 32;

  private final HiveTable table;
  private final ViewScan scan;
  private final Map<String, ExprNodeDesc> values = new HashMap<>();
  private final Set<String> inputs = new LinkedHashSet<>();
  private final boolean computes;

  private DirectView(
      Hive hive, HiveTable view, List<Column> columns, Function<String, List<String>> nullStrings)
      throws IOException, InterruptedException, NeedsHiveException {
    Configuration conf = hive.configuration();
    List<String> texts = new ArrayList<>();
    HiveTable below = view;
    while (below.view()) {
      unless(below.partitionColumns().isEmpty(), "has partitions of its own");
      unless(texts.size() < MOST_VIEWS, "is on over %d views", MOST_VIEWS);
      String text = TableFiles.of(hive, below).viewText();
      texts.add(text);
      List<ViewSelect> selects = ViewSelect.parse(text);
      TableName name = requireNonNull(selects.get(selects.size() - 1).table());
      below = hive.describe(name).orElseThrow(() -> new NeedsHiveException("lacks " + name));
    }
    table = below;
    ViewExpressions expressions = new ViewExpressions(texts, table.columns());
    List<ExprNodeDesc> all = new ArrayList<>(expressions.conditions());
    List<ViewScan.Output> outputs = new ArrayList<>();
    for (Column column : columns) {
      outputs.add(output(column, view, nullStrings.apply(column.name())));
      values.put(column.name(), expressions.column(column.name()));
    }
    computes = !all.isEmpty() || columns.stream().anyMatch(it -> passedOn(it.name()).isEmpty());
    HiveConf.ConfVars rules = HiveConf.ConfVars.HIVE_COMPAT;
    unless(
        !computes || HiveConf.getVar(conf, rules).equals(rules.getDefaultValue()),
        "is worked out under %s",
        rules.varname);
    StableForms.check(all, List.copyOf(values.values()));
    columns.forEach(column -> all.add(values.get(column.name())));
    all.forEach(expression -> inputs.addAll(ViewExpressions.inputsOf(expression)));
    scan = new ViewScan(view.name().toString(), texts, table.columns(), outputs, null);
    // What would fail in each task fails here.
    new ViewRows(scan, List.copyOf(inputs));
  }

  /** The columns must have been checked against the view. */
  static DirectView of(
      Hive hive, HiveTable view, List<Column> columns, Function<String, List<String>> nullStrings)
      throws IOException, InterruptedException, NeedsHiveException {
    try {
      return new DirectView(hive, view, columns, nullStrings);
    } catch (NeedsHiveException e) {
      throw new NeedsHiveException("the view %s %s".formatted(view.name(), e.getMessage()));
    }
  }

  private static ViewScan.Output output(Column column, HiveTable view, List<String> nullStrings)
      throws NeedsHiveException {
    String hiveType = view.column(column.name()).orElseThrow().type();
    DataType real = HiveTypes.fromHive(hiveType).orElseThrow();
    unless(
        column.type().subsumes(real) || (column.type().isText() && real.isText()),
        "has %s as %s",
        column.name(),
        hiveType);
    return new ViewScan.Output(column.name(), column.type(), hiveType, nullStrings);
  }

  HiveTable table() {
    return table;
  }

  /** Whether it does more than choose and rename columns. */
  boolean computes() {
    return computes;
  }

  /** The table's columns that it reads. */
  List<Column> inputs() {
    Function<String, DataType> types =
        name -> HiveTypes.fromHive(table.column(name).orElseThrow().type()).orElseThrow();
    return inputs.stream().map(name -> new Column(name, types.apply(name))).toList();
  }

  /** The table's name for a column that the view passes on unchanged. */
  Optional<String> passedOn(String column) {
    return Optional.ofNullable(values.get(column))
        .filter(ExprNodeColumnDesc.class::isInstance)
        .map(value -> ViewExpressions.inputsOf(value).get(0));
  }

  /** The range in the table's terms; null if there is none, or the view computes its column. */
  @Nullable RangeFilter ofTable(@Nullable RangeFilter range) {
    return range == null
        ? null
        : passedOn(range.column())
            .map(
                name ->
                    new RangeFilter(
                        name, range.start(), range.end(), range.withEnd(), range.realDates()))
            .orElse(null);
  }

  /**
   * Tells which partitions can have rows of the view in one of the ranges. As in Hive, that is
   * known from whatever uses only partition columns.
   */
  Predicate<Map<String, MinMax>> partitions(List<RangeFilter> ranges) throws NeedsHiveException {
    List<Column> known =
        inputs().stream().filter(it -> table.column(it.name()).orElseThrow().partition()).toList();
    List<String> names = known.stream().map(Column::name).toList();
    if (known.isEmpty()) {
      return partition -> true;
    }
    List<ViewScan.Output> time =
        scan.outputs().stream()
            .filter(output -> !ranges.isEmpty() && output.name().equals(ranges.get(0).column()))
            .filter(
                output ->
                    names.containsAll(
                        ViewExpressions.inputsOf(requireNonNull(values.get(output.name())))))
            .map(it -> new ViewScan.Output(it.name(), it.type(), it.hiveType(), List.of()))
            .toList();
    ViewRows rows = new ViewRows(scan.with(time, null), names);
    List<IntPredicate> tests =
        time.isEmpty()
            ? List.of(row -> true)
            : ranges.stream().map(range -> range.over(rows.batch().column(0))).toList();
    PartitionRow row = new PartitionRow(table, known);
    return partition ->
        known.stream().anyMatch(column -> isNullText(column, partition))
            || !row.load(partition)
            || (rows.of(row.batch()).size() > 0 && tests.stream().anyMatch(test -> test.test(0)));
  }

  private static boolean isNullText(Column column, Map<String, MinMax> partition) {
    return column.type().isText() && requireNonNull(partition.get(column.name())).ends().isEmpty();
  }

  /** {@code files} are the table's, with {@link #inputs} and the range {@link #ofTable}. */
  DirectInput over(Reading files, @Nullable RangeFilter range) throws NeedsHiveException {
    for (FileScan.Field field : files.scan().fields()) {
      // In a view Hive takes it for NULL when it prunes, and otherwise for its folder's name.
      unless(
          !field.partition()
              || !field.type().isText()
              || files.pieces().stream()
                  .map(piece -> piece.partition().get(field.position()))
                  .noneMatch(TableFiles.NULL_PARTITION::equals),
          "the view %s reads a partition whose %s is NULL",
          scan.name(),
          field.name());
    }
    return new DirectInput(files, scan.with(scan.outputs(), ofTable(range) == null ? range : null));
  }
}
