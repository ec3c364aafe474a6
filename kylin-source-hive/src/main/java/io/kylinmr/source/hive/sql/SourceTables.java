package io.kylinmr.source.hive.sql;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.io.CombineHiveInputFormat;
import org.apache.hadoop.hive.ql.io.HiveInputFormat;

/** The real tables behind a model's aliases. Columns are matched to their definitions by name. */
public record SourceTables(Map<String, HiveTable> byAlias) {

  public static SourceTables describe(Hive hive, Model model)
      throws IOException, InterruptedException {
    return describe(hive, Maps.toMap(model.aliases(), model::table));
  }

  /** Describes the tables, and checks every column that a build reads. */
  public static SourceTables checked(Hive hive, FlatTable table)
      throws IOException, InterruptedException {
    SourceTables sources = describe(hive, table.model());
    sources.check(FlatTable.columnsRead(table.model(), table.columns()));
    return sources;
  }

  /** Refuses the definitions if any of their tables is missing, naming all that are. */
  public static SourceTables describe(Hive hive, Map<String, Table> definitionsByAlias)
      throws IOException, InterruptedException {
    Map<TableName, Optional<HiveTable>> described = new HashMap<>();
    Map<String, HiveTable> byAlias = new HashMap<>();
    Set<String> problems = new LinkedHashSet<>();
    for (Map.Entry<String, Table> entry : definitionsByAlias.entrySet()) {
      TableName name = entry.getValue().name();
      if (!described.containsKey(name)) {
        described.put(name, hive.describe(name));
      }
      described
          .get(name)
          .ifPresentOrElse(
              table -> byAlias.put(entry.getKey(), table),
              () ->
                  problems.add(
                      "Hive has no table %s. Create it with the import or hive command, or correct its name in the model."
                          .formatted(name)));
    }
    refuseIfAny(problems);
    return new SourceTables(byAlias);
  }

  /** Refuses columns that are missing or whose values would change, naming all of them. */
  public void check(Collection<ColumnRef> columns) {
    Set<String> problems = new LinkedHashSet<>();
    for (ColumnRef column : columns) {
      HiveTable table = table(column.alias());
      Optional<HiveTable.Field> real = table.column(column.name());
      if (real.isEmpty()) {
        problems.add(
            "The Hive table %s has no column %s. Add it to the table, or take it out of the definitions."
                .formatted(table.name(), column.name()));
      } else if (!fits(new Column(column.name(), column.type()), table)) {
        problems.add(
            "Column %s of %s is %s in Hive, which its declared type %s cannot hold exactly. Correct the table's definition (tables --load does), or cast the column in a view."
                .formatted(column.name(), table.name(), real.get().type(), column.type()));
      }
    }
    refuseIfAny(problems);
  }

  public HiveTable table(String alias) {
    return Objects.requireNonNull(byAlias.get(alias), alias);
  }

  /** The column must have been checked. */
  public HiveTable.Field field(ColumnRef column) {
    return table(column.alias()).column(column.name()).orElseThrow();
  }

  public DataType type(ColumnRef column) {
    return HiveTypes.fromHive(field(column).type()).orElseThrow();
  }

  /** Whether the keys, in the types of Hive's tables, compare without a conversion. */
  public boolean storesKeysAlike(Join join) {
    return Streams.zip(
            join.foreignKey().stream().map(this::type),
            join.primaryKey().stream().map(this::type),
            SourceTables::compareAsTheyAre)
        .allMatch(alike -> alike);
  }

  /** The same, and their declared types, which copies and snapshots have, change nothing. */
  public boolean hasPlainKeys(Join join) {
    return storesKeysAlike(join)
        && Stream.concat(join.foreignKey().stream(), join.primaryKey().stream())
            .allMatch(key -> compareAsTheyAre(key.type(), type(key)));
  }

  private static boolean compareAsTheyAre(DataType left, DataType right) {
    return (left.isInteger() && right.isInteger())
        || (left.kind() == right.kind()
            && (left.kind() == DataType.Kind.VARCHAR || left.kind() == DataType.Kind.DATE));
  }

  /** The Hive settings under which to read these tables. */
  public Map<String, String> settings() {
    // A view may hold SQL that only the cost-based planner can run, and may hide a header.
    boolean anyView = byAlias.values().stream().anyMatch(HiveTable::view);
    // Combining small files saves tasks, but reads a text table's header line as a row.
    boolean combine = !anyView && byAlias.values().stream().noneMatch(HiveTable::skipsLines);
    return Map.of(
        "hive.cbo.enable", Boolean.toString(anyView),
        "hive.input.format",
            (combine ? CombineHiveInputFormat.class : HiveInputFormat.class).getName());
  }

  /** Whether Hive has the column, with values that its declared type holds exactly. */
  public static boolean fits(Column declared, HiveTable real) {
    return real.column(declared.name())
        .flatMap(field -> HiveTypes.fromHive(field.type()))
        .filter(type -> holdsExactly(declared.type(), type))
        .isPresent();
  }

  /** The definition without the columns that no longer fit. */
  public static Table fitting(Table declared, HiveTable real) {
    return declared.keeping(column -> fits(column, real));
  }

  /** A declared length of text is not enforced, so it loses nothing. */
  public static boolean holdsExactly(DataType declared, DataType real) {
    boolean whole = real.isInteger() || (real.kind() == DataType.Kind.DECIMAL && real.scale() == 0);
    return switch (declared.kind()) {
      case BOOLEAN, BINARY, DATE -> real.kind() == declared.kind();
      case TIMESTAMP -> real.kind() == declared.kind() || real.kind() == DataType.Kind.DATE;
      case CHAR, VARCHAR, TIME ->
          real.isText() || real.isInteger() || real.kind() == DataType.Kind.DATE;
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          real.kind() == declared.kind()
              || (whole && real.integerDigits() < declared.integerDigits());
      case FLOAT -> real.kind() == declared.kind() || (whole && real.integerDigits() <= 7);
      case DOUBLE -> real.isFloatingPoint() || (whole && real.integerDigits() <= 15);
      case DECIMAL ->
          (real.isInteger() || real.kind() == DataType.Kind.DECIMAL)
              && real.scale() <= declared.scale()
              && real.integerDigits() <= declared.integerDigits();
    };
  }

  private static void refuseIfAny(Set<String> problems) {
    if (!problems.isEmpty()) {
      throw new InvalidInputException(String.join("\n", problems));
    }
  }
}
