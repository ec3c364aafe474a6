package io.kylinmr.server.service;

import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.engine.verify.SegmentVerifier;
import io.kylinmr.engine.verify.Verification;
import io.kylinmr.engine.workspace.Workspace;
import io.kylinmr.metadata.error.ConflictException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Looks into a cube's ready segments. */
public final class Inspections {
  /** What was found in one segment. */
  public record Finding<T>(Segment segment, T found) {}

  private final CubeDefinitions definitions;
  private final CubeRepository cubes;
  private final Workspace workspace;
  private final SegmentVerifier verifier;
  private final WarmUp warmUp;

  public Inspections(
      CubeDefinitions definitions,
      CubeRepository cubes,
      Workspace workspace,
      SegmentVerifier verifier,
      WarmUp warmUp) {
    this.definitions = definitions;
    this.cubes = cubes;
    this.workspace = workspace;
    this.verifier = verifier;
    this.warmUp = warmUp;
  }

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

  /**
   * Compares each segment with the source as it is now. A cube without any is refused, not passed.
   */
  public List<Finding<Verification>> verify(String cube) throws IOException, InterruptedException {
    try (Lease lease = cubes.lease()) {
      return verify(definitions.cube(cube), lease);
    }
  }

  private List<Finding<Verification>> verify(DeclaredCube declared, Lease lease)
      throws IOException, InterruptedException {
    String cube = declared.definition().name();
    List<Segment> segments = lease.get(cube).readySegments();
    if (segments.isEmpty()) {
      throw new ConflictException(
          "Cube '%s' has no ready segment to verify. Build one first.".formatted(cube));
    }
    warmUp.begin();
    List<Finding<Verification>> results = new ArrayList<>();
    for (Segment segment : segments) {
      results.add(
          new Finding<>(segment, verifier.verify(declared, segment, segments, lease.newId())));
    }
    return results;
  }
}
