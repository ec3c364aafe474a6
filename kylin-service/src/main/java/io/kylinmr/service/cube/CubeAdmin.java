package io.kylinmr.service.cube;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeChange;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Rollback;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.model.TopicOffsets;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The changes to a cube that need no job. Each returns the cube's new state. */
public record CubeAdmin(Catalog catalog, CubeRepository cubes, Clock clock) {

  public Cube change(String cube, String user, Function<CubeChange, Cube> change)
      throws IOException {
    Actor actor = new Actor(user, clock.millis());
    return cubes.update(
        catalog.cube(cube).definition().name(),
        state -> change.apply(new CubeChange(state, actor)));
  }

  /** The state that {@link #change} would leave, or its refusal. Nothing is saved. */
  public Cube dryRun(String cube, String user, Function<CubeChange, Cube> change)
      throws IOException {
    Cube state = cubes.get(catalog.cube(cube).definition().name());
    return change.apply(new CubeChange(state, new Actor(user, clock.millis())));
  }

  /** Null undoes the latest operation. */
  public Cube rollback(String cube, @Nullable Long operation, String user) throws IOException {
    String project = catalog.cube(cube).project();
    return change(cube, user, now -> Rollback.of(now.cube(), project, operation, now.actor()));
  }

  /** Drops the segments first, so that a crash leaves an empty cube and never orphaned segments. */
  public void drop(String cube, String user) throws IOException {
    String project = catalog.cube(cube).project();
    change(cube, user, now -> now.drop(project));
    catalog.removeCube(cube);
  }

  /** Saves where a stream's first segment is to start. It changes no segment. */
  public void startAt(String cube, TopicOffsets offsets) throws IOException {
    ObjectNode desc = JsonText.tree(catalog.cubeDescJson(cube));
    ObjectNode start = desc.putObject("partition_offset_start");
    offsets.byPartition().forEach((partition, offset) -> start.put(partition.toString(), offset));
    String path = DefinitionKind.CUBE_DESC.folder() + "/" + desc.path("name").asText() + ".json";
    catalog.apply(
        List.of(new DefinitionFile(path, desc.toPrettyString() + "\n")),
        catalog.cube(cube).project(),
        false);
  }

  /** The same definition under a new name in the same project, without segments. */
  public Cube copy(String cube, String newName, String user) throws IOException {
    String text = JsonText.with(catalog.cubeDescJson(cube), "name", Node.checkName(newName));
    catalog.apply(
        List.of(
            new DefinitionFile(DefinitionKind.CUBE_DESC.folder() + "/" + newName + ".json", text)),
        catalog.cube(cube).project(),
        false,
        proposed -> {
          if (proposed.items().get(0).outcome() != ApplyResult.Outcome.CREATED) {
            throw new ConflictException(
                    "There is a cube '%s' already. Choose another name.".formatted(newName))
                .coded(ErrorCode.NAME_TAKEN)
                .at("cubeName");
          }
        });
    return change(newName, user, CubeChange::cloned);
  }
}
