package io.kylinmr.source.hive;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.JoinKeys;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.Optional;

/** Whether Hive still has the columns that a cube was defined on. */
public final class SchemaFit {
  private SchemaFit() {}

  /** Whether Hive has the column, with values that its declared type holds exactly. */
  public static boolean fits(Column declared, HiveTable real) {
    return real.column(declared.name())
        .flatMap(field -> HiveTypes.fromHive(field.type()))
        .filter(type -> SourceTables.holdsExactly(declared.type(), type))
        .isPresent();
  }

  /**
   * Takes out of joined tables the unused columns that no longer fit; refuses if a needed one does
   * not.
   */
  static CubeDefinition fit(Hive hive, CubeDefinition cube)
      throws IOException, InterruptedException {
    Model model = cube.model();
    for (Join join : model.joins()) {
      Optional<String> fault = JoinKeys.faultOf(join);
      if (fault.isPresent()) {
        throw new InvalidInputException(
            "In the model '%s', %s.".formatted(model.name(), fault.get()));
      }
    }
    SourceTables sources = SourceTables.describe(hive, model);
    try {
      sources.check(FlatTable.columnsNeeded(cube));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          "%s\n`segments %s` names every cube that this affects."
              .formatted(e.getMessage(), cube.name()),
          e);
    }
    return cube.over(
        model.withJoins(
            model.joins().stream()
                .map(join -> join.to(fitting(join.table(), sources.table(join.alias()))))
                .toList()));
  }

  static Table fitting(Table declared, HiveTable real) {
    return declared.keeping(column -> fits(column, real));
  }
}
