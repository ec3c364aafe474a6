package io.kylinmr.service.cube;

import io.kylinmr.build.verify.CubeVerifier;
import io.kylinmr.build.verify.Verdict;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.service.home.WarmUp;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Looks into a cube's ready segments. */
public record Inspections(
    CubeDefinitions definitions,
    CubeRepository cubes,
    Workspace workspace,
    CubeVerifier verifier,
    WarmUp warmUp) {
  /** What was found in one segment. */
  public record Finding<T>(Segment segment, T found) {}

  /** Needs neither Hive nor HBase. */
  public List<Finding<SegmentReport>> statistics(String cube) throws IOException {
    List<Finding<SegmentReport>> reports = new ArrayList<>();
    try (Lease lease = cubes.lease()) {
      for (Segment segment :
          lease.get(definitions.cube(cube).definition().name()).readySegments()) {
        reports.add(new Finding<>(segment, workspace.report(segment)));
      }
    }
    return reports;
  }

  /** The kept ones of each segment of a stream that has any. */
  public List<Finding<List<BadMessage>>> badMessages(String cube) throws IOException {
    List<Finding<List<BadMessage>>> found = new ArrayList<>();
    try (Lease lease = cubes.lease()) {
      for (Segment segment :
          lease.get(definitions.cube(cube).definition().name()).readySegments()) {
        if (segment.isStreamed() && segment.messages().bad() > 0) {
          found.add(new Finding<>(segment, workspace.files(segment.id()).badMessages()));
        }
      }
    }
    return found;
  }

  /**
   * Compares the cube with the source as it is now. A cube without segments is refused, since it
   * would pass.
   */
  public List<Verdict> verify(String name) throws IOException, InterruptedException {
    try (Lease lease = cubes.lease()) {
      DeclaredCube declared = definitions.cube(name);
      Cube cube = lease.get(declared.definition().name());
      if (cube.readySegments().isEmpty()) {
        throw new ConflictException(
            "Cube '%s' has no ready segment to verify. Build one first.".formatted(cube.name()));
      }
      warmUp.begin();
      return verifier.verify(declared, cube, lease::newId);
    }
  }
}
