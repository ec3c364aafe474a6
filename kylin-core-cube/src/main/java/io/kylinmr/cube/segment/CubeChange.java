package io.kylinmr.cube.segment;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.Untimed;
import java.util.List;

/** The changes that an operator makes at once, under Kylin's rules. */
public record CubeChange(Cube cube, Actor actor) {

  public Cube enable() {
    if (cube.enabled()) {
      throw new ConflictException("Cube '%s' is enabled already.".formatted(cube.name()));
    }
    if (cube.readySegments().isEmpty()) {
      throw new ConflictException(
          "Cannot enable cube '%s': it has no ready segment. Build one first."
              .formatted(cube.name()));
    }
    return retire(Operation.Kind.ENABLE, List.of()).withEnabled(true);
  }

  public Cube disable() {
    if (!cube.enabled()) {
      throw new ConflictException("Cube '%s' is disabled already.".formatted(cube.name()));
    }
    return retire(Operation.Kind.DISABLE, List.of()).withEnabled(false);
  }

  public Cube purge() {
    if (cube.enabled()) {
      throw new ConflictException(
          "Cannot purge ready cube '%s'. Please disable the cube first.".formatted(cube.name()));
    }
    cube.checkNoJobOn(Untimed.WHOLE, "purge");
    return retire(Operation.Kind.PURGE, cube.readySegments());
  }

  /** The segments stay in history, for a cube that {@code project} gives this name again. */
  public Cube drop(String project) {
    cube.checkNoJobOn(Untimed.WHOLE, "drop");
    return cube.commit(
            Operation.Kind.DROP, actor, List.of(), cube.readySegments(), List.of(), project)
        .withEnabled(false);
  }

  public Cube cloned() {
    return retire(Operation.Kind.CLONE, List.of());
  }

  public Cube delete(String nameOrId, boolean force) {
    return delete(List.of(nameOrId), force);
  }

  /** Retires all these segments or none. {@code force} lets an enabled cube go on serving. */
  public Cube delete(List<String> namesOrIds, boolean force) {
    List<Segment> leaving = namesOrIds.stream().map(cube::named).distinct().toList();
    for (Segment segment : leaving) {
      if (cube.enabled() && !force) {
        throw new ConflictException(
            "Cannot delete segment '%s' from ready cube '%s'. Please disable the cube first."
                .formatted(segment.name(), cube.name()));
      }
      cube.checkNoJobOn(segment.extent(), "delete segment '" + segment.name() + "' from");
    }
    return retire(Operation.Kind.DELETE, leaving);
  }

  private Cube retire(Operation.Kind kind, List<Segment> leaving) {
    return cube.commit(kind, actor, List.of(), leaving);
  }
}
