package io.kylinmr.server.lifecycle;

import com.google.common.collect.Iterables;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the model says that a segment holds.
 *
 * @param dropped the range's other rows, which an inner join lost
 * @param shops the lookup as the newest build read it
 * @param names the same, with the shops that had left it by then
 * @param readAt counts up with each reading of the source
 */
record Held(
    Shape shape,
    List<Source.Visit> rows,
    List<Source.Visit> dropped,
    Map<Long, String> shops,
    Map<Long, String> names,
    int readAt) {

  static Held read(Source source, Days days, Shape shape, int readAt) {
    Map<Boolean, List<Source.Visit>> lost =
        source.visits().stream()
            .filter(visit -> days.has(visit.day()))
            .collect(
                Collectors.partitioningBy(
                    visit ->
                        shape.join() == Shape.Joined.INNER
                            && !source.shops().containsKey(visit.shop())));
    return new Held(shape, lost.get(false), lost.get(true), source.shops(), source.shops(), readAt);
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
        newest.readAt);
  }

  /** The same, with the last names of the shops that only the cube's earlier segments have. */
  Held remembering(List<Version.Part> cube) {
    Map<Long, String> known =
        new Version(
                true, shape, cube.stream().filter(part -> part.held().readAt <= readAt).toList())
            .names();
    known.putAll(shops);
    return new Held(shape, rows, dropped, shops, known, readAt);
  }

  /** Whether that can be made of this, without the source. */
  boolean suffices(Shape wanted) {
    return shape.dimensions().containsAll(wanted.dimensions())
        && shape.totals().containsAll(wanted.totals())
        && (shape.join() == wanted.join()
            || (wanted.join() == Shape.Joined.NONE && dropped.isEmpty()));
  }

  Stream<Source.Visit> factRows() {
    return Stream.concat(rows.stream(), dropped.stream());
  }
}
