package io.kylinmr.build;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.error.Interrupts;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.engine.Cubing;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans the jobs that make a segment, from the source or from stored ones, under Kylin's names. */
public record SegmentPlanner(
    CubeDefinitions definitions,
    CubeRepository cubes,
    BuildParts parts,
    Settings settings,
    Clock clock)
    implements JobPlanner {

  @Override
  public JobPlan plan(JobRequest request) throws IOException {
    SegmentBuild asked = SegmentBuild.from(request);
    DeclaredCube cube = definitions.cube(request.subject());
    Optional<Segment.Contents> published = published(request);
    List<Segment> inputs = cubes.get(request.subject()).coveredBy(asked.extent());
    Optional<CubeDefinition> stored =
        published.isPresent() ? Optional.empty() : fromStored(asked, inputs, cube.definition());
    CubeDefinition definition =
        published.isPresent()
            ? parts.workspace().files(asked.segmentId()).definition()
            : stored.orElse(cube.definition());
    BuildState build =
        new BuildState(asked, definition, cube.settings().overriddenBy(request.settings()), parts);
    boolean ofLookups = asked.kind() == Operation.Kind.REFRESH_LOOKUP;
    boolean fromSource =
        ofLookups
            || published
                .map(contents -> contents.algorithm().readsSource())
                .orElse(stored.isEmpty());
    Publication publication =
        new Publication(build, request.submitter(), definitions, cubes, clock);
    List<Step> steps =
        new ArrayList<>(
            ofLookups
                ? refreshingLookups(build, inputs, publication)
                : fromSource
                    ? building(build, publication)
                    : published.isEmpty() && needsKeptRows(asked, inputs, definition)
                        ? recubing(build, inputs, publication)
                        : rewriting(build, inputs, publication));
    steps.replaceAll(step -> untilPublished(request, step));
    if (fromSource) {
      steps.add(new Step("Hive Cleanup", context -> parts.source().drop(build.flatTable())));
    }
    steps.add(new Step("Garbage Collection on HDFS", context -> build.work().delete()));
    return new JobPlan(asked.kind() + " " + SegmentFiles.fingerprint(definition), steps);
  }

  /** The definition to make of stored segments; empty where the source must be read. */
  private Optional<CubeDefinition> fromStored(
      SegmentBuild asked, List<Segment> inputs, CubeDefinition wanted) {
    SegmentDefinitions stored = parts.workspace().definitions();
    return switch (asked.kind()) {
      case MERGE ->
          Optional.of(
              SegmentCompatibility.forMerging(inputs, stored, wanted)
                  .orElseThrow(
                      () ->
                          new InvalidInputException(
                              "The definition of cube '%s' has changed, and these segments no longer merge. Cancel the job and run optimize."
                                  .formatted(wanted.name()))));
      case OPTIMIZE ->
          Optional.of(wanted)
              .filter(
                  same ->
                      inputs.stream()
                          .noneMatch(
                              input ->
                                  SegmentCompatibility.of(input, stored.of(input), same)
                                      == SegmentCompatibility.NEEDS_SOURCE));
      case REFRESH_LOOKUP -> Optional.of(stored.of(inputs.get(0)));
      default -> Optional.empty();
    };
  }

  private boolean needsKeptRows(SegmentBuild asked, List<Segment> inputs, CubeDefinition wanted) {
    SegmentDefinitions stored = parts.workspace().definitions();
    return asked.kind() == Operation.Kind.OPTIMIZE
        && inputs.stream()
            .anyMatch(
                input ->
                    SegmentCompatibility.of(input, stored.of(input), wanted)
                        == SegmentCompatibility.NEEDS_KEPT_ROWS);
  }

  private List<Step> building(BuildState build, Publication publication) {
    PreparationSteps preparation = new PreparationSteps(build, cubes, clock);
    List<Step> steps = new ArrayList<>();
    steps.add(new Step("Create Intermediate Flat Hive Table", preparation::createFlatTable));
    steps.add(new Step("Redistribute Flat Hive Table", preparation::redistribute));
    steps.add(
        new Step("Materialize Hive View in Lookup Tables", preparation::materializeLookupViews));
    steps.add(new Step("Extract Fact Table Distinct Columns", preparation::extractDistinctColumns));
    List<Step> making = new ArrayList<>();
    making.add(new Step("Build Dimension Dictionary", preparation::buildDictionaries));
    making.add(new Step("Save Cuboid Statistics", preparation::saveStatistics));
    making.addAll(cubing(build));
    steps.addAll(new TailSteps(build).unlessTaken(making, preparation::storeTail));
    steps.add(
        new Step(Publication.STEP, context -> publication.publish(preparation.origin(), context)));
    return steps;
  }

  private List<Step> recubing(BuildState build, List<Segment> inputs, Publication publication) {
    RewriteSteps rewrite = new RewriteSteps(build, inputs, cubes);
    RecubingSteps recubing = new RecubingSteps(build, rewrite, cubes);
    List<Step> steps = new ArrayList<>();
    steps.add(new Step("Prepare Kept Rows", recubing::prepare));
    steps.add(new Step("Extract Fact Table Distinct Columns", recubing::extractDistinctColumns));
    steps.add(
        new Step("Build Dimension Dictionary", context -> build.distinctColumns().saveColumns()));
    steps.add(new Step("Save Cuboid Statistics", recubing::saveStatistics));
    steps.addAll(cubing(build));
    steps.add(
        new Step(Publication.STEP, context -> publication.publish(rewrite.origin(), context)));
    return steps;
  }

  /** From the rows that the distinct-columns step saved to a loaded table. */
  private static List<Step> cubing(BuildState build) {
    Cubing cubing = build.cubing();
    StorageSteps storing =
        new StorageSteps(
            build, cubing::build, context -> build.rowKeeping().keepExtracted(context));
    List<Step> steps = new ArrayList<>(storing.firstSteps("Store Kept Rows"));
    steps.addAll(cubing.steps());
    steps.addAll(storing.lastSteps());
    return steps;
  }

  private List<Step> refreshingLookups(
      BuildState build, List<Segment> inputs, Publication publication) {
    LookupRefreshSteps refresh = new LookupRefreshSteps(build, inputs, cubes, clock);
    return List.of(
        new Step("Take Snapshots of Lookup Tables", refresh::takeSnapshots),
        new Step(Publication.STEP, context -> publication.publish(refresh.contents(), context)));
  }

  private List<Step> rewriting(BuildState build, List<Segment> inputs, Publication publication) {
    RewriteSteps rewrite = new RewriteSteps(build, inputs, cubes);
    StorageSteps storing = new StorageSteps(build, rewrite::mergeCells, rewrite::mergeRows);
    List<Step> steps = new ArrayList<>();
    steps.add(new Step("Merge Cuboid Dictionary", rewrite::mergeDictionaries));
    steps.add(new Step("Update Dictionary Data", rewrite::plan));
    steps.addAll(storing.firstSteps("Merge Kept Rows"));
    steps.add(new Step("Merge Cuboid Data", rewrite::mergeCells));
    steps.addAll(storing.lastSteps());
    steps.add(
        new Step(Publication.STEP, context -> publication.publish(rewrite.origin(), context)));
    return steps;
  }

  @Override
  public void discard(JobRequest request) throws IOException {
    SegmentBuild asked = SegmentBuild.from(request);
    String id = asked.segmentId();
    // Released first: from then on the segment cannot be published, so its data can go.
    boolean published =
        cubes
            .update(
                request.subject(),
                cube -> asked.automatic() ? cube.releaseAutoMerge(id) : cube.release(id))
            .segment(id)
            .isPresent();
    parts.clearWork(id);
    try {
      if (asked.kind() != Operation.Kind.MERGE) {
        parts.source().drop(id, settingsOf(request));
      }
    } catch (InterruptedException e) {
      throw Interrupts.asIoException("Stopped while dropping the flat table");
    }
    if (!published) {
      parts.store().dropTable(id);
      parts.workspace().segmentFolder(id).delete();
    }
  }

  private Settings settingsOf(JobRequest request) throws IOException {
    try {
      return definitions.cube(request.subject()).settings().overriddenBy(request.settings());
    } catch (NotFoundException dropped) {
      return settings;
    }
  }

  /** A job that starts over after its swap went through must not touch the live segment. */
  private Step untilPublished(JobRequest request, Step step) {
    return new Step(
        step.name(),
        context -> {
          if (published(request).isPresent()) {
            context.skip("the segment is already published");
          } else {
            step.action().run(context);
          }
        });
  }

  private Optional<Segment.Contents> published(JobRequest request) throws IOException {
    return cubes
        .get(request.subject())
        .segment(SegmentBuild.from(request).segmentId())
        .map(Segment::contents);
  }
}
