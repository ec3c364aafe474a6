package io.kylinmr.postgres.session;

import static java.util.Objects.requireNonNull;

import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement with the types of its parameters. */
final class Prepared {
  private final String text;
  private final Statement statement;
  private final List<PgType> parameters;
  private @Nullable List<PgColumn> described;

  private Prepared(String text, Statement statement, List<PgType> parameters) {
    this.text = text;
    this.statement = statement;
    this.parameters = parameters;
  }

  /**
   * Works out the types that were not given. {@code text} is the client's whole message, in which
   * errors have their positions.
   */
  static Prepared of(String text, Statement statement, List<PgType> given) throws IOException {
    List<PgType> types = new ArrayList<>(given);
    types.addAll(
        Collections.nCopies(Math.max(0, statement.parameters() - given.size()), PgType.UNKNOWN));
    return new Prepared(
        text,
        statement,
        types.contains(PgType.UNKNOWN) && statement.describer() != null
            ? statement.describer().describe(types, false).parameters()
            : types.stream().map(type -> type == PgType.UNKNOWN ? PgType.TEXT : type).toList());
  }

  /** For a statement that no client will bind. */
  static Prepared bound(String text, Statement statement) {
    return new Prepared(text, statement, List.of());
  }

  String text() {
    return text;
  }

  Statement statement() {
    return statement;
  }

  List<PgType> parameters() {
    return parameters;
  }

  /** About what it takes of the heap. */
  long bytes() {
    return 4L * text.length() + 8L * parameters.size();
  }

  /** Null if it gives no rows. */
  @Nullable List<PgColumn> describe() throws IOException {
    return statement.givesRows()
        ? requireNonNull(statement.describer()).describe(parameters, true).columns()
        : null;
  }

  /** Clients remember a description, and read the rows of later runs by it. */
  void setDescribed(@Nullable List<PgColumn> columns) {
    described = columns;
  }

  /** The columns by which the client will read an answer that has these. */
  List<PgColumn> asDescribed(List<PgColumn> actual) {
    List<PgColumn> known = described;
    if (known == null) {
      return actual;
    }
    if (known.size() != actual.size()
        || !IntStream.range(0, known.size()).allMatch(i -> fits(actual.get(i), known.get(i)))) {
      throw SqlState.STALE_STATEMENT.error(
          "The statement's columns have changed since it was described. Prepare it again.");
    }
    return known;
  }

  /** A parameter's value can change the name of its own column, and the width of a number. */
  private boolean fits(PgColumn actual, PgColumn known) {
    List<PgType> widening =
        List.of(PgType.INT2, PgType.INT4, PgType.INT8, PgType.NUMERIC, PgType.FLOAT8);
    int width = widening.indexOf(actual.type());
    return (actual.name().equals(known.name()) || !parameters.isEmpty())
        && (known.modifier() == -1 || known.modifier() == actual.modifier())
        && (actual.type() == known.type()
            || (width >= 0 && width < widening.indexOf(known.type())));
  }
}
