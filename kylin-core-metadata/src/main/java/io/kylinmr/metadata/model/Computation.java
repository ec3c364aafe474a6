package io.kylinmr.metadata.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a column is computed. Two are equal if their formulas are, however each was spelled. */
public final class Computation {
  @JsonProperty private final String sql;
  @JsonProperty private final Map<String, String> names;
  @JsonProperty private final Formula formula;

  private final List<ColumnRef> inputs;
  private final String key;
  private final String keyOfValues;

  @JsonCreator
  public Computation(
      @JsonProperty("sql") String sql,
      @JsonProperty("names") Map<String, String> names,
      @JsonProperty("formula") Formula formula) {
    this.sql = sql;
    this.names = Map.copyOf(names);
    this.formula = formula;
    inputs = formula.columns();
    key = FormulaKey.BY_ALIAS.of(formula);
    keyOfValues = FormulaKey.BY_ALIAS.of(FormulaKey.uncast(formula));
  }

  /** As its author wrote it. */
  public String sql() {
    return sql;
  }

  /** For each name in the SQL, the column that it means, as ALIAS.COLUMN. */
  public Map<String, String> names() {
    return names;
  }

  /** It has the column's type, and the formulas of any computed columns that the SQL names. */
  public Formula formula() {
    return formula;
  }

  /** The source's columns that it reads. */
  public List<ColumnRef> inputs() {
    return inputs;
  }

  public String key() {
    return key;
  }

  /** Whether rows on which it did not fail have the values of the formula with this key. */
  public boolean gives(String otherKey) {
    return key.equals(otherKey) || keyOfValues.equals(otherKey);
  }

  /** Whether both have the same numbers, though perhaps in other types. */
  public boolean hasValuesOf(Computation other) {
    return keyOfValues.equals(other.keyOfValues);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Computation same && key.equals(same.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return sql;
  }
}
