package io.kylinmr.service.stream;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Equivalence;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.tail.TailRecipe;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.Lookups;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds how one cube's messages are to be cubed now. They are joined to the snapshots that give the
 * cube its derived values, so all servers agree, and none needs the lookups' source.
 */
final class TailRecipes {
  private final StreamParts parts;
  private @Nullable CubeDefinition definition;
  private @Nullable Cube state;
  private List<Object> contents = List.of();
  private @Nullable TailRecipe recipe;

  TailRecipes(StreamParts parts) {
    this.parts = parts;
  }

  /**
   * The same object until the definition or a snapshot changes. Null if the definition joins what
   * no snapshot has, so that a build must come first. The caller holds a lease on the state.
   */
  @Nullable TailRecipe of(DeclaredCube cube, Cube now) throws IOException {
    CubeDefinition wanted = cube.definition();
    if (Equivalence.identity().equivalent(now, state) && wanted.equals(definition)) {
      return recipe;
    }
    Map<Table, CubeSnapshots.Holder> holders = holders(wanted, now);
    List<Object> found = new ArrayList<>();
    if (holders == null) {
      recipe = null;
    } else {
      for (CubeSnapshots.Holder holder : holders.values()) {
        found.add(holder.content());
      }
      if (recipe == null || !wanted.equals(definition) || !found.equals(contents)) {
        recipe = load(cube, holders);
      }
    }
    definition = wanted;
    state = now;
    contents = found;
    return recipe;
  }

  private @Nullable Map<Table, CubeSnapshots.Holder> holders(CubeDefinition wanted, Cube now) {
    Model model = wanted.model();
    CubeSnapshots snapshots = new CubeSnapshots(now.readySegments(), parts.workspace()::files);
    List<ColumnRef> read = FlatTable.columnsRead(model, wanted.flatColumns());
    Map<Table, CubeSnapshots.Holder> holders = new LinkedHashMap<>();
    for (Join join : model.joins()) {
      CubeSnapshots.Holder holder = snapshots.newest(join.table().name()).orElse(null);
      if (holder == null
          || join.kind() != Join.Kind.LOOKUP
          || !read.stream()
              .filter(column -> column.alias().equals(join.alias()))
              .allMatch(column -> holder.table().holds(new Column(column.name(), column.type())))) {
        return null;
      }
      holders.put(join.table(), holder);
    }
    return holders;
  }

  private TailRecipe load(DeclaredCube cube, Map<Table, CubeSnapshots.Holder> holders)
      throws IOException {
    Model model = cube.definition().model();
    List<String> joined = cube.definition().sourceColumns().stream().map(ColumnRef::name).toList();
    Map<Table, Snapshot> snapshots = new HashMap<>();
    for (Map.Entry<Table, List<Join>> lookup : model.lookups().entrySet()) {
      CubeSnapshots.Holder holder = requireNonNull(holders.get(lookup.getKey()));
      Snapshot rows = holder.snapshot().as(lookup.getKey().keeping(holder.table()::holds));
      lookup.getValue().forEach(join -> Lookups.checkUniqueKeys(rows, join));
      snapshots.put(lookup.getKey(), rows.withSharedValues(joined));
    }
    return new TailRecipe(cube.definition(), parts.streamOf(cube).filter(model), snapshots);
  }
}
