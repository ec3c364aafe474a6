package io.kylinmr.metadata.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.ImmutableSortedMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A source table or view, with its columns in order.
 *
 * @param sourceProperties what only its source reads, such as a topic. They hold no secret
 */
public record Table(
    TableName name,
    List<Column> columns,
    boolean view,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) SourceType sourceType,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> sourceProperties) {
  /** The property that names the zone in which a source turns instants into dates and times. */
  public static final String TIME_ZONE = "time_zone";

  public Table {
    columns = List.copyOf(columns);
    sourceType = sourceType == null ? SourceType.HIVE : sourceType;
    sourceProperties =
        sourceProperties == null ? Map.of() : ImmutableSortedMap.copyOf(sourceProperties);
  }

  /** One of Hive's. */
  public Table(TableName name, List<Column> columns, boolean view) {
    this(name, columns, view, SourceType.HIVE, Map.of());
  }

  public boolean isInHive() {
    return sourceType == SourceType.HIVE;
  }

  public Table withColumns(List<Column> others) {
    return new Table(name, others, view, sourceType, sourceProperties);
  }

  public Table withSourceProperties(Map<String, String> others) {
    return new Table(name, columns, view, sourceType, others);
  }

  public Optional<Column> column(String columnName) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(columnName))
        .findFirst();
  }

  /** Whether data stored under this definition can serve a column as it is declared now. */
  public boolean holds(Column wanted) {
    return column(wanted.name()).filter(own -> wanted.type().subsumes(own.type())).isPresent();
  }

  public Table keeping(Predicate<Column> kept) {
    return withColumns(columns.stream().filter(kept).toList());
  }
}
