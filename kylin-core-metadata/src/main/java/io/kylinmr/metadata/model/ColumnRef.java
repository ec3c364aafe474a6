package io.kylinmr.metadata.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.kylinmr.metadata.type.DataType;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A column of one of a model's tables, or one that is computed from those. A computed column is
 * what its formula says, so a new name leaves it equal, and a new formula makes it another.
 *
 * @param alias empty for an expression that a measure spells out, whose name is its SQL
 * @param computation null for a column of the source
 */
public record ColumnRef(
    String alias,
    String name,
    DataType type,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Computation computation) {
  public ColumnRef(String alias, String name, DataType type) {
    this(alias, name, type, null);
  }

  public static ColumnRef computed(String alias, String name, Computation computation) {
    return new ColumnRef(alias, name, computation.formula().type(), computation);
  }

  /** An expression without a name. */
  public static ColumnRef of(Computation expression) {
    return computed("", expression.sql(), expression);
  }

  /** The source's columns that these are, or are computed from, each once. */
  public static List<ColumnRef> inputsOf(Collection<ColumnRef> columns) {
    return columns.stream().flatMap(column -> column.inputs().stream()).distinct().toList();
  }

  public List<ColumnRef> inputs() {
    return computation == null ? List.of(this) : computation.inputs();
  }

  public boolean isComputed() {
    return computation != null;
  }

  /** As a cube's definition spells it. */
  @Override
  public String toString() {
    return alias.isEmpty() ? name : alias + "." + name;
  }

  /** Equal where {@link #isNamedAs} holds. */
  public String identity() {
    return computation == null ? toString() : type + " " + computation.key();
  }

  /** Whether it is the same column, whatever type the source's was declared with. */
  public boolean isNamedAs(ColumnRef other) {
    return (isComputed() || other.isComputed())
        ? equals(other)
        : alias.equals(other.alias) && name.equals(other.name);
  }

  /** Whether it is equal, or computes the same numbers in another type. */
  public boolean hasValuesOf(ColumnRef other) {
    if (computation == null) {
      return other.isComputed() ? other.hasValuesOf(this) : equals(other);
    }
    return other.computation == null
        ? computation.gives(FormulaKey.BY_ALIAS.of(Formula.of(other)))
        : computation.hasValuesOf(other.computation);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof ColumnRef other
        && type.equals(other.type)
        && Objects.equals(computation, other.computation)
        && (isComputed() || (alias.equals(other.alias) && name.equals(other.name)));
  }

  @Override
  public int hashCode() {
    return computation == null ? 31 * alias.hashCode() + name.hashCode() : computation.hashCode();
  }
}
