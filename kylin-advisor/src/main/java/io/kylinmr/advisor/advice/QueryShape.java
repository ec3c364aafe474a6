package io.kylinmr.advisor.advice;

import com.google.common.collect.ImmutableSet;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The columns that one read of a cube needs, and those of them that it filters on. */
public record QueryShape(Set<ColumnRef> needed, Set<ColumnRef> filtered) {
  public QueryShape {
    needed = ImmutableSet.copyOf(needed);
    filtered = ImmutableSet.copyOf(filtered);
  }

  /** The same read in terms of a cube's row-key columns, or empty if the cube cannot answer it. */
  Optional<QueryShape> on(CubeDefinition cube) {
    if (needed.stream().anyMatch(column -> hostsOf(column, cube).isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(new QueryShape(hostsOf(needed, cube), hostsOf(filtered, cube)));
  }

  /** Those that the cube can answer, each in its row-key columns. */
  static Stream<QueryShape> allOn(CubeDefinition cube, List<QueryShape> shapes) {
    return shapes.stream().flatMap(shape -> shape.on(cube).stream());
  }

  private static Set<ColumnRef> hostsOf(Set<ColumnRef> columns, CubeDefinition cube) {
    return columns.stream()
        .flatMap(column -> hostsOf(column, cube).stream())
        .collect(ImmutableSet.toImmutableSet());
  }

  /** The row-key columns from which a cube gets a column; none if it cannot. */
  static List<ColumnRef> hostsOf(ColumnRef column, CubeDefinition cube) {
    if (cube.positionOf(column) >= 0) {
      return List.of(column);
    }
    for (Join join : cube.model().joins()) {
      int key = join.foreignKey().indexOf(column);
      if (key >= 0
          && join.type() == Join.Type.INNER
          && cube.positionOf(join.primaryKey().get(key)) >= 0) {
        return List.of(join.primaryKey().get(key));
      }
      if (join.alias().equals(column.alias()) && join.kind() == Join.Kind.LOOKUP) {
        List<List<ColumnRef>> hosts =
            join.foreignKey().stream().map(each -> hostsOf(each, cube)).toList();
        if (hosts.stream().noneMatch(List::isEmpty)) {
          return hosts.stream().flatMap(List::stream).distinct().toList();
        }
      }
    }
    return cube.measures().stream()
        .filter(
            measure ->
                measure.kind() == Measure.Kind.EXTENDED_COLUMN
                    && measure.columns().get(1).equals(column))
        .map(measure -> measure.columns().get(0))
        .limit(1)
        .toList();
  }
}
