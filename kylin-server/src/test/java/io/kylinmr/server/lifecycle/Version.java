package io.kylinmr.server.lifecycle;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One version of the model's cube, which is all that an answer may depend on. */
record Version(boolean enabled, Shape shape, List<Part> parts) {
  /** A ready segment. Its id is only a label, copied from its job. */
  record Part(String id, Days days, Held held) {
    @Override
    public String toString() {
      return days + " " + held.shape();
    }
  }

  boolean isServing() {
    return enabled && !parts.isEmpty();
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
