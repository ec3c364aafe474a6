package io.kylinmr.server.lifecycle;

import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.UnanswerableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/** A query, with the oracle for it. An outcome is the sorted rows, or {@link #REFUSED}. */
sealed interface Question {
  List<String> REFUSED = List.of("refused");

  String sql();

  /** The outcomes that are right for a version that is serving. */
  Set<List<String>> outcomes(Version version);

  default Set<List<String>> allowedBy(Version version) {
    return version.isServing() ? outcomes(version) : Set.of(REFUSED);
  }

  /** Most would meet a hole or time that is not built, and a refusal shows little. */
  static Question about(Version version, Random random) {
    Question question = random(random);
    for (int tries = random.nextInt(10);
        tries > 0 && question.allowedBy(version).contains(REFUSED);
        tries--) {
      question = random(random);
    }
    return question;
  }

  static Question random(Random random) {
    int kind = random.nextInt(14);
    if (kind == 0) {
      return new AllShops();
    }
    Shape.Joined join =
        kind < 3 ? Shape.Joined.LEFT : kind < 5 ? Shape.Joined.INNER : Shape.Joined.NONE;
    return new Totals(
        Shape.Total.values()[random.nextInt(4)],
        kind < 5 ? Shape.Dimension.SHOP : kind < 11 ? Shape.Dimension.values()[kind % 3] : null,
        join,
        random.nextBoolean() ? null : Days.random(random, 6));
  }

  default List<String> askOf(QueryEngine engine) throws IOException, InterruptedException {
    try {
      return engine.execute(QueryRequest.of(Site.PROJECT, sql())).rows().stream()
          .map(Object::toString)
          .sorted()
          .toList();
    } catch (UnanswerableException refusal) {
      return REFUSED;
    }
  }

  /** Reads the lookup alone. */
  record AllShops() implements Question {
    @Override
    public String sql() {
      return "select id, name from shops";
    }

    @Override
    public Set<List<String>> outcomes(Version version) {
      return Set.of(
          version
              .newestShops()
              .map(
                  shops ->
                      shops.entrySet().stream()
                          .map(shop -> List.of(shop.getKey(), shop.getValue()).toString())
                          .sorted()
                          .toList())
              .orElse(REFUSED));
    }
  }

  /** With a join it groups by the shop's name. {@code by} and {@code days} may be null. */
  record Totals(Shape.Total total, Shape.Dimension by, Shape.Joined join, Days days)
      implements Question {
    @Override
    public String sql() {
      String key = join != Shape.Joined.NONE ? "name" : by == null ? null : by.name();
      return "select %s%s from visits%s%s%s"
          .formatted(
              key == null ? "" : key + ", ",
              total.sql,
              join == Shape.Joined.NONE ? "" : " " + join + " join shops on shop = id",
              days == null
                  ? ""
                  : " where d >= date '%s' and d < date '%s'"
                      .formatted(Days.date(days.from()), Days.date(days.to())),
              key == null ? "" : " group by " + key);
    }

    @Override
    public Set<List<String>> outcomes(Version version) {
      if (version.lacks(days == null ? Days.ALL : days)) {
        return Set.of(REFUSED);
      }
      List<Held> touched =
          version.parts().stream()
              .filter(part -> days == null || part.days().overlaps(days))
              .map(Version.Part::held)
              .filter(held -> held.factRows().findAny().isPresent())
              .toList();
      List<Held> asked =
          touched.stream().filter(held -> held.factRows().anyMatch(this::isAsked)).toList();
      Predicate<Held> joinsAsToday = held -> held.shape().join() == version.shape().join();
      boolean joins = join != Shape.Joined.NONE;
      boolean joinsLate = joins && !touched.stream().allMatch(joinsAsToday);
      Set<List<String>> outcomes = new HashSet<>();
      if (!joins || asked.stream().allMatch(joinsAsToday)) {
        outcomes.add(answer(asked, version.names(), join == Shape.Joined.INNER));
      }
      // Where segments lack the join, their cells are joined to the newest snapshot.
      if (joinsLate) {
        outcomes.add(
            version.newestShops().map(shops -> answer(asked, shops, false)).orElse(REFUSED));
      }
      boolean keepsDropped = join != Shape.Joined.INNER || joinsLate;
      if (touched.stream()
              .anyMatch(held -> lacks(held.shape()) || (keepsDropped && !held.dropped().isEmpty()))
          || (lacks(version.shape())
              && asked.stream().flatMap(held -> held.rows().stream()).noneMatch(this::isAsked))
          || (joins && version.shape().join() == Shape.Joined.NONE)) {
        outcomes.add(REFUSED);
      }
      return outcomes;
    }

    private boolean isAsked(SourceData.Visit visit) {
      return days == null || days.has(visit.day());
    }

    private boolean lacks(Shape shape) {
      return !shape.totals().contains(total)
          || (by != null && !shape.dimensions().contains(by))
          || (days != null && !shape.dimensions().contains(Shape.Dimension.D));
    }

    private List<String> answer(
        List<Held> segments, Map<Long, String> names, boolean joinedWhenBuilt) {
      Map<String, List<SourceData.Visit>> groups =
          new HashMap<>(by == null ? Map.of("", new ArrayList<>()) : Map.of());
      for (Held held : segments) {

        (joinedWhenBuilt ? held.rows().stream() : held.factRows())
            .filter(
                visit ->
                    isAsked(visit)
                        && (join != Shape.Joined.INNER || names.containsKey(visit.shop())))
            .forEach(
                visit ->
                    groups
                        .computeIfAbsent(
                            by == null ? "" : keyOf(visit, names) + ", ", same -> new ArrayList<>())
                        .add(visit));
      }
      return groups.entrySet().stream()
          .map(group -> "[" + group.getKey() + totalOf(group.getValue()) + "]")
          .sorted()
          .toList();
    }

    private Object keyOf(SourceData.Visit visit, Map<Long, String> names) {
      return switch (by) {
        case D -> Days.date(visit.day());
        case SHOP ->
            join == Shape.Joined.NONE ? String.valueOf(visit.shop()) : names.get(visit.shop());
        case CHANNEL -> visit.channel();
      };
    }

    private Long totalOf(List<SourceData.Visit> visits) {
      return switch (total) {
        case ROWS -> Long.valueOf(visits.size());
        case SUM -> visits.stream().map(SourceData.Visit::v).reduce(Long::sum).orElse(null);
        case MAX -> visits.stream().map(SourceData.Visit::v).reduce(Long::max).orElse(null);
        case USERS ->
            Long.valueOf(
                visits.stream()
                    .map(SourceData.Visit::who)
                    .filter(Objects::nonNull)
                    .distinct()
                    .count());
      };
    }
  }
}
