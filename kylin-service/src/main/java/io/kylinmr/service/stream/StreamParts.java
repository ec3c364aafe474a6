package io.kylinmr.service.stream;

import com.google.common.base.Throwables;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.service.build.SegmentJobs;
import io.kylinmr.service.build.StreamBuilds;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.Optional;

/** What live tails work with. */
public record StreamParts(SegmentJobs jobs, StreamBuilds builds, Workspace workspace) {
  CubeDefinitions definitions() {
    return jobs.definitions();
  }

  StreamSource streamOf(DeclaredCube cube) {
    Table fact = cube.definition().model().fact();
    return builds
        .sources()
        .apply(fact)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "Cube '%s' has no stream, as its fact table %s is not a Kafka topic. Use `build` to add its new rows."
                        .formatted(cube.definition().name(), fact.name())));
  }

  StreamSource.Bounds boundsOf(DeclaredCube cube, CheckedEnd checked)
      throws IOException, InterruptedException {
    Table fact = cube.definition().model().fact();
    StreamSource stream = streamOf(cube);
    Optional<TopicOffsets> end = new StreamSegments(jobs.stateOf(cube)).end();
    return end.isEmpty()
        ? stream.bounds(fact)
        : checked.bounds(end.get(), read -> stream.bounds(fact, read));
  }

  /** Libraries report an interrupt in their own ways. */
  static void throwIfInterrupted(Throwable failure) throws InterruptedException {
    if (Thread.interrupted()
        || Throwables.getCausalChain(failure).stream()
            .anyMatch(InterruptedException.class::isInstance)) {
      throw new InterruptedException();
    }
  }
}
