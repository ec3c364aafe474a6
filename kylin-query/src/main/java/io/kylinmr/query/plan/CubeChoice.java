package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.query.scan.OpenSegment;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the cube that answers a join graph. It can choose again for other constants, on any
 * thread, while the cubes' definitions and states are the same, and then repeats no match whose
 * premises still hold.
 */
final class CubeChoice {
  private static final int MATCHES_KEPT = 32;

  /**
   * What was chosen.
   *
   * @param best null if no cube can answer
   * @param mismatches what each of the other cubes lacks
   */
  record Outcome(@Nullable CubeAnswer best, Map<String, CubeMismatch> mismatches) {}

  private record Use(String cube, int factOffset) {}

  /** {@code match} throws where the cube did not match. */
  private record Known(
      int factOffset, CubeDefinition cube, Premises premises, Supplier<CubeMatcher.Match> match) {}

  private final JoinQuery query;
  private final Map<Use, StarJoin> stars = new ConcurrentHashMap<>();
  private final List<Known> matches = new CopyOnWriteArrayList<>();

  private final Set<Integer> decisive = ConcurrentHashMap.newKeySet();

  CubeChoice(JoinQuery query) {
    this.query = query;
  }

  /** The placeholders whose values a match may have looked at. */
  Set<Integer> decisive() {
    return decisive;
  }

  JoinQuery query() {
    return query;
  }

  Outcome choose(PlanContext context) {
    List<CubeAnswer> answers = new ArrayList<>();
    List<DamagedCube> damaged = new ArrayList<>();
    Map<String, CubeMismatch> mismatches = new TreeMap<>();
    for (PlanContext.Candidate candidate : context.cubes()) {
      CubeDefinition cube = candidate.cube().definition();
      for (JoinGraph.Leaf leaf : query.graph().leaves()) {
        try {
          // A fact table on the optional side of a join is read apart from the other tables.
          if (leaf.on() == null && leaf.scans(cube.model().fact())) {
            try {
              answers.add(new CubeVersions(context, candidate, this, leaf).answer());
            } catch (UncheckedIOException e) {
              damaged.add(DamagedCube.of(context, candidate, query, leaf, e));
            }
          }
        } catch (CubeMismatch mismatch) {
          mismatches.merge(cube.name(), mismatch, BinaryOperator.minBy(CubeMismatch.NEAREST_FIRST));
        }
      }
    }
    CubeAnswer best = answers.isEmpty() ? null : CubeAnswer.best(answers);
    damaged.forEach(cube -> cube.checkReplacedBy(best));
    return new Outcome(best, mismatches);
  }

  /** For a cube's present definition. */
  StarJoin starOf(CubeDefinition cube, JoinGraph.Leaf fact) {
    return stars.computeIfAbsent(
        new Use(cube.name(), fact.offset()),
        same -> new StarJoin(query.graph(), cube.model(), fact));
  }

  /** Throws a {@link CubeMismatch} if the cube cannot answer from these segments. */
  CubeMatcher.Match match(
      PlanContext context, JoinGraph.Leaf fact, CubeView view, List<OpenSegment> segments) {
    for (Known known : matches) {
      if (known.factOffset() == fact.offset()
          && known.cube().equals(view.cube())
          && known.premises().holdFor(context, segments)) {
        return known.match().get();
      }
    }
    decisive.addAll(SpelledColumns.placeholdersIn(view.star(), view.cube()));
    Supplier<CubeMatcher.Match> outcome;
    try {
      CubeMatcher.Match match = new CubeMatcher(context, view, query).match();
      outcome = () -> match;
    } catch (CubeMismatch mismatch) {
      outcome =
          () -> {
            throw mismatch;
          };
    }
    view.premises().close();
    if (matches.size() < MATCHES_KEPT) {
      matches.add(new Known(fact.offset(), view.cube(), view.premises(), outcome));
    }
    return outcome.get();
  }
}
