package io.kylinmr.cube.segment;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Keeps cleanup away from what one reader has seen, until it is closed. */
public final class Lease implements AutoCloseable {
  private final CubeRepository cubes;
  private final List<Cube> seen = new ArrayList<>();
  private final List<String> ownIds = new ArrayList<>();

  Lease(CubeRepository cubes) {
    this.cubes = cubes;
  }

  /** Reads a cube and leases its segments in one step, so that cleanup cannot come between. */
  public synchronized Cube get(String name) throws IOException {
    Cube cube = cubes.get(name);
    seen.add(cube);
    return cube;
  }

  /** An id for the reader's own flat table and working files. */
  public synchronized String newId() {
    String id = UUID.randomUUID().toString();
    ownIds.add(id);
    return id;
  }

  synchronized List<String> ids() {
    return Stream.concat(
            ownIds.stream(),
            seen.stream().flatMap(cube -> cube.segments().stream()).map(Segment::id))
        .toList();
  }

  @Override
  public void close() {
    cubes.end(this);
  }
}
