package io.kylinmr.server.lifecycle;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;

/**
 * One version of the model's cube, which is all that an answer may depend on.
 *
 * @param firstDays those of unfinished jobs that began before the cube had any days
 */
record Version(
    boolean enabled,
    Shape shape,
    List<Part> parts,
    Set<Integer> deletedDays,
    Set<Integer> firstDays) {
  /** A ready segment. Its id is only a label, copied from the product once that has made it. */
  record Part(AtomicReference<String> label, Days days, Held held) {
    String id() {
      return label.get();
    }

    boolean isDated() {
      return !days.equals(Days.UNDATED);
    }

    @Override
    public String toString() {
      return days + " " + held.shape();
    }
  }

  boolean isServing() {
    return enabled && parts.stream().anyMatch(Part::isDated);
  }

  /** Whether some of these days are in a hole, or none of them is built. */
  boolean lacks(Days days) {
    TreeSet<Integer> built = new TreeSet<>();
    parts.stream()
        .filter(Part::isDated)
        .forEach(part -> built.addAll(part.held().built().keySet()));
    return days.each().noneMatch(built::contains)
        || days.each()
            .anyMatch(
                day ->
                    day < built.first()
                        ? firstDays.contains(day)
                        : day < built.last() && !built.contains(day) && !deletedDays.contains(day));
  }

  /** Each shop's name in the newest segment that knows it. */
  Map<Long, String> names() {
    Map<Long, String> names = new TreeMap<>();
    parts.stream()
        .map(Part::held)
        .filter(held -> held.shape().join() != Shape.Joined.NONE)
        .sorted(Comparator.comparingInt(Held::readAt))
        .forEach(held -> names.putAll(held.names()));
    return names;
  }

  Optional<Map<Long, String>> newestShops() {
    return parts.stream()
        .map(Part::held)
        .filter(
            held -> shape.join() != Shape.Joined.NONE && held.shape().join() != Shape.Joined.NONE)
        .max(Comparator.comparingInt(Held::readAt))
        .map(Held::shops);
  }
}
