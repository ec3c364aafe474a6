package io.kylinmr.build.source;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.FlatTable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which models the core can join and filter by itself, as it must if a table is not Hive's. */
public final class JoinRules {
  private JoinRules() {}

  static void checkJoins(Model model) {
    model.joins().forEach(join -> check(model, join));
  }

  /** Refuses the other models, and gives what the joined rows must meet; null for nothing. */
  public static @Nullable Formula checkedFilter(FlatTable table, FilterWriter filters) {
    Model model = table.model();
    checkJoins(model);
    try {
      List<Formula> terms =
          Filter.of(model, table.extent()).conditions().stream()
              .map(condition -> filters.formula(model, condition))
              .toList();
      return terms.isEmpty() ? null : Formula.junction(Formula.Operator.AND, terms);
    } catch (NoFormulaException e) {
      throw Filter.refusal(
          model,
          "has %s, which only Hive can work out, and not all the model's tables are Hive's. Write it otherwise, or put it in a view."
              .formatted(e.getMessage()));
    }
  }

  private static void check(Model model, Join join) {
    if (join.kind() != Join.Kind.LOOKUP) {
      throw refusal(
          model,
          "%s is joined as a fact table. Make it a lookup, or join the two in a view"
              .formatted(join.alias()));
    }
    for (int i = 0; i < join.primaryKey().size(); i++) {
      ColumnRef foreign = join.foreignKey().get(i);
      ColumnRef primary = join.primaryKey().get(i);
      if (!areHeldAlike(foreign.type(), primary.type())) {
        throw refusal(
            model,
            "it joins %s, which is %s, to %s, which is %s. Declare both with one type that holds their values, or cast one in a view"
                .formatted(foreign, foreign.type(), primary, primary.type()));
      }
    }
  }

  private static boolean areHeldAlike(DataType one, DataType other) {
    boolean exact =
        Stream.of(one, other).allMatch(type -> type.isNumeric() && !type.isFloatingPoint());
    return (exact || one.kind() == other.kind() || (one.isText() && other.isText()))
        && one.scale() == other.scale()
        && one.layout() == other.layout();
  }

  private static InvalidInputException refusal(Model model, String reason) {
    return new InvalidInputException(
        "The model '%s' has a table outside Hive, and a build cannot join it: %s."
            .formatted(model.name(), reason));
  }
}
