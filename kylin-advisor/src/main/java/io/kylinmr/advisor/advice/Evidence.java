package io.kylinmr.advisor.advice;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a project's log says about one cube.
 *
 * @param shapes the reads of answered queries
 * @param refused the parts of queries that no cube answered, if they fit the cube's model
 * @param fromRows likewise those of queries that read the kept rows of its model's cubes
 * @param borrowed whether the reads are those of other cubes of the model, as this one has none
 */
public record Evidence(
    List<QueryShape> shapes, List<QueryPart> refused, List<QueryPart> fromRows, boolean borrowed) {
  /** Only this many different statements are read again, the newest first. */
  private static final int MAX_PARSED = 200;

  private static final int LONGEST_PARSED = 4000;
  private static final Set<LoggedQuery.Outcome> BEYOND_THE_CUBES =
      Set.of(
          LoggedQuery.Outcome.PUSHED_DOWN,
          LoggedQuery.Outcome.REFUSED,
          LoggedQuery.Outcome.OVER_LIMIT);

  /** For a first look at a query, before there is a sample. */
  public static final QueryPart.Traits UNKNOWN_DATA =
      new QueryPart.Traits() {
        @Override
        public double cardinality(ColumnRef column) {
          return 1;
        }

        @Override
        public boolean hasNulls(ColumnRef column) {
          return false;
        }
      };

  /** Splits a statement over the project's tables into its parts. */
  @FunctionalInterface
  public interface Parser {
    List<QueryPart> partsOf(String sql) throws IOException, InterruptedException;
  }

  /** {@code siblings} are the names of the cubes of the same model. */
  public static Evidence of(
      CubeDefinition cube, List<String> siblings, List<LoggedQuery> log, Parser parser)
      throws IOException, InterruptedException {
    List<QueryShape> own = shapesOf(cube, List.of(cube.name()), log);
    List<QueryShape> shapes = own.isEmpty() ? shapesOf(cube, siblings, log) : own;
    Map<String, List<QueryPart>> parsed = new HashMap<>();
    List<QueryPart> refused = new ArrayList<>();
    List<QueryPart> fromRows = new ArrayList<>();
    for (LoggedQuery query : log) {
      boolean answered = query.outcome() == LoggedQuery.Outcome.ANSWERED;
      boolean readRows =
          Stream.concat(Stream.of(cube.name()), siblings.stream())
              .anyMatch(reader -> !query.rowScansOf(reader).isEmpty());
      if ((answered ? readRows : BEYOND_THE_CUBES.contains(query.outcome()))
          && query.isSqlWhole()
          && query.sql().length() <= LONGEST_PARSED) {
        if (!parsed.containsKey(query.sql()) && parsed.size() < MAX_PARSED) {
          parsed.put(query.sql(), partsOf(query.sql(), cube.model(), parser));
        }
        (answered ? fromRows : refused).addAll(parsed.getOrDefault(query.sql(), List.of()));
      }
    }
    return new Evidence(shapes, refused, fromRows, own.isEmpty() && !shapes.isEmpty());
  }

  private static List<QueryPart> partsOf(String sql, Model model, Parser parser)
      throws IOException, InterruptedException {
    try {
      return within(model, parser.partsOf(sql));
    } catch (InvalidInputException noCubeWouldHelp) {
      return List.of();
    }
  }

  /** The parts whose tables a model has all joined. */
  public static List<QueryPart> within(Model model, List<QueryPart> parts) {
    return parts.stream()
        .filter(
            part ->
                part.needs(model, UNKNOWN_DATA).filter(needs -> needs.rest().isEmpty()).isPresent())
        .toList();
  }

  private static List<QueryShape> shapesOf(
      CubeDefinition cube, List<String> readers, List<LoggedQuery> log) {
    Model model = cube.model();
    Map<String, ColumnRef> columns = new HashMap<>();
    model.columns().forEach(column -> columns.put(column.toString(), column));
    Function<List<String>, Set<ColumnRef>> resolve =
        names ->
            names.stream()
                .map(name -> requireNonNull(columns.get(name)))
                .collect(ImmutableSet.toImmutableSet());
    return log.stream()
        .flatMap(query -> readers.stream().flatMap(reader -> query.scansOf(reader).stream()))
        .filter(scan -> columns.keySet().containsAll(scan.needed()))
        .map(scan -> new QueryShape(resolve.apply(scan.needed()), resolve.apply(scan.filtered())))
        .filter(shape -> shape.on(cube).isPresent())
        .toList();
  }

  public int size() {
    return shapes.size() + refused.size() + fromRows.size();
  }

  /** Every column that a part reads of a model's tables. */
  public static Stream<ColumnRef> columnsOf(QueryPart part, Model model) {
    return part.needs(model, UNKNOWN_DATA).stream().flatMap(needs -> needs.columns().stream());
  }
}
