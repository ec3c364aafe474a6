package io.kylinmr.query.plan;

import io.kylinmr.query.api.UnanswerableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Says what each cube lacks for all the parts of a query, and how to cure the nearest ones. */
final class Refusal extends UnanswerableException {
  private static final long serialVersionUID = 1L;

  /** For each part that has no answer, the mismatches by their cubes' names. */
  private final transient List<Map<String, CubeMismatch>> parts;

  Refusal(List<Map<String, CubeMismatch>> parts) {
    super(messageOf(parts));
    this.parts = parts;
  }

  /** Plans each item, and goes on after a refusal so that one message has them all. */
  static <T, R> List<R> afterAll(List<T> items, Function<T, R> plan) {
    List<R> planned = new ArrayList<>();
    List<Map<String, CubeMismatch>> refused = new ArrayList<>();
    for (T item : items) {
      try {
        planned.add(plan.apply(item));
      } catch (Refusal refusal) {
        refused.addAll(refusal.parts);
      }
    }
    if (!refused.isEmpty()) {
      throw new Refusal(refused);
    }
    return planned;
  }

  @Override
  public List<String> nearestCubes() {
    return List.copyOf(curesOf(parts).keySet());
  }

  /** What each part's nearest cube lacks. */
  private static Map<String, Lacks> curesOf(List<Map<String, CubeMismatch>> parts) {
    Map<String, Lacks> cures = new LinkedHashMap<>();
    for (Map<String, CubeMismatch> part : parts) {
      part.entrySet().stream()
          .min(Map.Entry.comparingByValue(CubeMismatch.NEAREST_FIRST))
          .ifPresent(
              cube -> {
                Lacks own = cube.getValue().lacks();
                if (own != null) {
                  cures.computeIfAbsent(cube.getKey(), name -> new Lacks()).addAll(own);
                }
              });
    }
    return cures;
  }

  private static String messageOf(List<Map<String, CubeMismatch>> parts) {
    Map<String, Lacks> lacks = new LinkedHashMap<>();
    Set<String> others = new LinkedHashSet<>();
    for (Map<String, CubeMismatch> part : parts) {
      List<Map.Entry<String, CubeMismatch>> cubes = new ArrayList<>(part.entrySet());
      cubes.sort(Map.Entry.comparingByValue(CubeMismatch.NEAREST_FIRST));
      for (Map.Entry<String, CubeMismatch> cube : cubes) {
        Lacks own = cube.getValue().lacks();
        if (own == null) {
          others.add(cube.getKey() + " " + cube.getValue().getMessage());
          continue;
        }
        lacks.computeIfAbsent(cube.getKey(), name -> new Lacks()).addAll(own);
      }
    }
    List<String> reasons = new ArrayList<>();
    lacks.forEach((cube, all) -> reasons.add(cube + " " + all.describe()));
    reasons.addAll(others);
    StringBuilder message =
        new StringBuilder("No cube can answer this exactly: " + String.join("; ", reasons) + ".");
    curesOf(parts).forEach((cube, all) -> message.append(' ').append(all.cure(cube)));
    return message.toString();
  }
}
