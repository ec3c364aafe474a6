package io.kylinmr.server.lifecycle;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the model says that a segment holds.
 *
 * @param dropped the range's other rows, which an inner join lost
 * @param shops the lookup as the newest build read it
 * @param names the same, with the shops that had left it by then
 * @param readAt counts up with each reading of the source
 * @param built the days that were read, with the source's edition at the time
 */
record Held(
    Shape shape,
    List<SourceData.Visit> rows,
    List<SourceData.Visit> dropped,
    Map<Long, String> shops,
    Map<Long, String> names,
    int readAt,
    Map<Integer, Integer> built) {
  static Held read(SourceData source, Days days, Shape shape, int readAt) {
    Map<Boolean, List<SourceData.Visit>> lost =
        source.visits().stream()
            .filter(visit -> days.has(visit.day()))
            .collect(
                Collectors.partitioningBy(
                    visit ->
                        shape.join() == Shape.Joined.INNER
                            && !source.shops().containsKey(visit.shop())));
    return new Held(
        shape,
        lost.get(false),
        lost.get(true),
        source.shops(),
        source.shops(),
        readAt,
        Maps.toMap(days.each().boxed().toList(), day -> source.edition()));
  }

  static Held union(List<Held> inputs, Shape shape) {
    List<Held> oldestFirst = inputs.stream().sorted(Comparator.comparingInt(Held::readAt)).toList();

    Held newest = Iterables.getLast(oldestFirst);
    return new Held(
        shape,
        inputs.stream().flatMap(input -> input.rows.stream()).toList(),
        inputs.stream().flatMap(input -> input.dropped.stream()).toList(),
        newest.shops,
        newest.shops,
        newest.readAt,
        inputs.stream()
            .flatMap(input -> input.built.entrySet().stream())
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  /** The same, with the last names of the shops that only the cube's earlier segments have. */
  Held remembering(List<Version.Part> cube) {
    Map<Long, String> known =
        new Version(
                true,
                shape,
                cube.stream().filter(part -> part.held().readAt <= readAt).toList(),
                Set.of(),
                Set.of())
            .names();
    known.putAll(shops);
    return new Held(shape, rows, dropped, shops, known, readAt, built);
  }

  /** Whether that can be made of this, without the source. */
  boolean suffices(Shape wanted) {
    return shape.dimensions().containsAll(wanted.dimensions())
        && shape.totals().containsAll(wanted.totals())
        && (shape.join() == wanted.join()
            || (wanted.join() == Shape.Joined.NONE && dropped.isEmpty()));
  }

  /** Whether this would lose days that those have, as far as the cube and the source can tell. */
  boolean losesDaysOf(List<Held> old, boolean partitions) {
    boolean fewer = factRows().count() < old.stream().flatMap(Held::factRows).count();
    List<Held> telling = old.stream().filter(Held::tellsDays).toList();
    boolean allTell = tellsDays() && telling.size() == old.size();
    return (tellsDays()
            && !daysOf(rows.stream())
                .containsAll(daysOf(telling.stream().flatMap(held -> held.rows.stream()))))
        || (partitions
            && (fewer || !allTell)
            && !daysOf(factRows()).containsAll(daysOf(old.stream().flatMap(Held::factRows))))
        || (fewer && !allTell);
  }

  private boolean tellsDays() {
    return rows.isEmpty() || shape.dimensions().contains(Shape.Dimension.D);
  }

  private static Set<Integer> daysOf(Stream<SourceData.Visit> visits) {
    return visits.map(SourceData.Visit::day).collect(Collectors.toSet());
  }

  Stream<SourceData.Visit> factRows() {
    return Stream.concat(rows.stream(), dropped.stream());
  }
}
