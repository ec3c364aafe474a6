package io.kylinmr.build.testing;

import io.kylinmr.build.BuildParts;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.build.SegmentFence;
import io.kylinmr.build.SegmentPlanner;
import io.kylinmr.build.verify.SegmentVerifier;
import io.kylinmr.build.verify.Verification;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** One build, whose steps a test runs as it likes. */
public final class StepByStep implements StepContext {
  private final ListSource source;
  private final BuildParts parts;
  private final CubeRepository cubes;
  private final SegmentPlanner planner;
  private final JobRequest request;
  private final Settings settings;
  private final String segmentId;
  private final Map<String, String> info = new HashMap<>();
  private String running = "";

  /**
   * Jobs that have the same {@code home} work on the same cube. The source is a {@link ListSource}.
   */
  public StepByStep(
      Path home, BuildParts parts, Map<String, String> settings, Operation.Kind kind, Extent range)
      throws IOException {
    segmentId = UUID.randomUUID().toString();
    this.parts = parts;
    source = (ListSource) parts.source();
    this.settings = Settings.of(settings);

    cubes = new CubeRepository(new FileMetadataStore(home.resolve("metadata")));
    planner =
        new SegmentPlanner(name -> declared(), cubes, parts, this.settings, Clock.systemUTC());
    request =
        new JobRequest(
            "job",
            kind.name(),
            "build",
            "project",
            "test",
            "ADMIN",
            new SegmentBuild(kind, segmentId, range, false, false).toParameters(),
            Map.of());
    cubes.update("test", cube -> cube.reserve(new Segment(segmentId, range, "job", 0, null)));
  }

  private StepByStep(StepByStep other, JobRequest request) {
    source = other.source;
    parts = other.parts;
    cubes = other.cubes;
    planner = other.planner;
    settings = other.settings;
    this.request = request;
    segmentId = SegmentBuild.from(request).segmentId();
  }

  /** The same job on another server, once this one has lost its lease. */
  public StepByStep takenOver() throws IOException {
    return new StepByStep(this, new SegmentFence(cubes).fenceOff(request));
  }

  private DeclaredCube declared() {
    return new DeclaredCube(
        "project", source.cube().definition(), Set.of(), 0, Map.of(), Upkeep.NONE, settings);
  }

  public StepByStep runAll() throws Exception {
    return run("", "Garbage");
  }

  /**
   * Runs the steps from the one whose name starts with {@code first} through that of {@code last}.
   */
  public StepByStep run(String first, String last) throws Exception {
    for (Step step : steps().stream().dropWhile(step -> !step.name().startsWith(first)).toList()) {
      running = step.name();
      step.action().run(this);
      if (step.name().startsWith(last)) {
        return this;
      }
    }
    throw new AssertionError("No steps from " + first + " to " + last);
  }

  public List<Step> steps() throws IOException {
    return planner.plan(request).steps();
  }

  public void discard() throws IOException {
    planner.discard(request);
  }

  public Cube cube() throws IOException {
    return cubes.get("test");
  }

  public String table() {
    return parts.store().tableName(segmentId);
  }

  public SharedFolder work() {
    return parts.workspace().workFolder(segmentId);
  }

  public SharedFolder segment() {
    return parts.workspace().segmentFolder(segmentId);
  }

  /** The bytes of one of the segment's files, wherever they are kept. */
  public byte[] read(String file) throws IOException {
    return parts.workspace().contents(segmentId).read(file);
  }

  public SegmentFiles files() {
    return parts.workspace().files(segmentId);
  }

  public StoredCells cells() throws IOException {
    return StoredCells.read(files(), parts.store(), table());
  }

  public Verification verify() throws Exception {
    return new SegmentVerifier(parts)
        .verify(
            declared(),
            cube().readySegments().get(0),
            cube().readySegments().get(0).extent(),
            cube().readySegments(),
            UUID.randomUUID().toString());
  }

  public int number(String step, String key) {
    return Integer.parseInt(info.get(step + "/" + key));
  }

  @Override
  public void info(String key, Object value) {
    info.put(running + "/" + key, value.toString());
  }

  @Override
  public void progress(double fraction) {}

  @Override
  public void log(String line) {}

  @Override
  public void skip(String reason) {}
}
