package io.kylinmr.rest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.api.CubeResponse;
import io.kylinmr.api.OperationResponse;
import io.kylinmr.api.OperationResponse.SegmentRef;
import io.kylinmr.api.SegmentRange;
import io.kylinmr.api.SegmentResponse;
import io.kylinmr.api.StatisticsResponse;
import io.kylinmr.api.VerifyResponse;
import io.kylinmr.build.verify.Verdict;
import io.kylinmr.build.verify.Verification;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cubes and segments in Kylin's shapes, with our additions as extra fields. */
final class CubeJson {
  private static final int COST = 50;

  private CubeJson() {}

  static CubeResponse cube(DeclaredCube declared, Cube cube, Scheduler jobs) throws IOException {
    Map<String, String> statuses = jobStatuses(cube, jobs);
    // A job that has published holds no range, yet it may still fail, or queue another.
    jobs.unfinished(JobJson.isOf(declared).and(request -> !statuses.containsKey(request.id())))
        .forEach(job -> statuses.put(job.id(), job.status().name()));
    return cube(declared, cube, cube.enabled() ? "READY" : "DISABLED", statuses);
  }

  /** Of the jobs that hold a range, by id. One that cannot be read must not hide the cube. */
  static Map<String, String> jobStatuses(Cube cube, Scheduler jobs) {
    Map<String, String> statuses = new LinkedHashMap<>();
    for (Segment segment : cube.segments()) {
      if (!segment.isReady()) {
        jobs.ifReadable(segment.jobId())
            .ifPresent(job -> statuses.put(job.id(), job.status().name()));
      }
    }
    return statuses;
  }

  /** For a list, which one cube's damaged state must not fail. */
  static CubeResponse unreadable(DeclaredCube declared) {
    return cube(declared, Cube.unbuilt(declared.definition().name()), "UNREADABLE", Map.of());
  }

  private static CubeResponse cube(
      DeclaredCube declared, Cube cube, String status, Map<String, String> jobStatuses) {
    CubeDefinition definition = declared.definition();
    Partitioning partitioning = definition.model().partitioning();
    long bytes = total(cube, Segment.Contents::bytes);
    String dateColumns =
        partitioning == null
            ? null
            : partitioning.dateColumns().stream().map(ColumnRef::toString).collect(joining(","));
    return new CubeResponse(
        definition.name(),
        definition.name(),
        definition.name(),
        Caller.NAME,
        status,
        COST,
        declared.project(),
        definition.model().name(),
        definition.model().fact().sourceType() == SourceType.KAFKA,
        dateColumns,
        declared.firstStart(),
        partitioning != null,
        kilobytes(bytes),
        total(cube, Segment.Contents::sourceRows),
        total(cube, Segment.Contents::sourceBytes),
        bytes,
        definition.cuboids().parents().size() + 1,
        cube.coveredBy(Untimed.UNDATED).stream().findFirst().map(CubeJson::segment).orElse(null),
        cube.segments().stream()
            .filter(segment -> segment.extent() != Untimed.UNDATED)
            .map(CubeJson::segment)
            .toList(),
        jobStatuses);
  }

  static SegmentResponse segment(Segment segment) {
    SegmentRange range = range(segment.ref());
    Segment.Contents contents = segment.contents();
    if (contents == null) {
      return new SegmentResponse(
          range,
          segment.id(),
          "NEW",
          false,
          segment.createdAt(),
          segment.jobId(),
          0,
          0,
          0,
          0,
          null);
    }
    return new SegmentResponse(
        range,
        segment.id(),
        "READY",
        contents.algorithm() == BuildMethod.MERGE,
        segment.createdAt(),
        segment.jobId(),
        contents.builtAt(),
        kilobytes(contents.bytes()),
        contents.sourceRows(),
        contents.sourceBytes(),
        new SegmentResponse.Stored(
            contents.table(),
            contents.bytes(),
            contents.cells(),
            contents.algorithm().label(),
            contents.factRows(),
            contents.gaps().stream().map(CubeJson::range).toList(),
            contents.droppedByJoin(),
            segment.isStreamed()
                ? new SegmentResponse.Messages(
                    segment.messages().bad(),
                    segment.messages().lost() + segment.messages().reused(),
                    segment.messages().times().undated())
                : null));
  }

  static SegmentRange range(Extent extent) {
    return range(extent, null);
  }

  private static SegmentRange range(Segment.Ref segment) {
    return range(segment.extent(), segment.times());
  }

  /** {@code times} are those of a stream's rows, where they are known. */
  private static SegmentRange range(Extent extent, @Nullable TimeRange times) {
    TimeRange bounds = times == null || times.start() == Long.MIN_VALUE ? extent.bounds() : times;
    String name = Segment.nameOf(extent);
    return extent instanceof OffsetRange offsets
        ? new SegmentRange(
            name,
            bounds.start(),
            bounds.end(),
            extent.toString(),
            offsets.start().sum(),
            offsets.end().sum(),
            offsets.start().byPartition(),
            offsets.end().byPartition())
        : new SegmentRange(name, bounds.start(), bounds.end(), extent.toString());
  }

  /** A cube's operations, the oldest first. */
  static List<OperationResponse> history(Cube cube, String project) {
    Map<Long, Long> undoneBy = cube.history().undoneBy();
    Set<String> stored =
        Stream.concat(cube.segments().stream(), cube.history().restorable().stream())
            .map(Segment::id)
            .collect(toSet());
    Function<Segment.Ref, SegmentRef> describe =
        ref -> new SegmentRef(range(ref), ref.id(), stored.contains(ref.id()));
    return cube.history().seenFrom(project).stream()
        .map(
            operation ->
                new OperationResponse(
                    operation.id(),
                    operation.kind().label(),
                    operation.user(),
                    operation.at(),
                    operation.added().stream().map(describe).toList(),
                    operation.retired().stream().map(describe).toList(),
                    operation.undoes(),
                    undoneBy.get(operation.id())))
        .toList();
  }

  static ObjectNode table(Segment segment, SegmentReport report) {
    Segment.Contents contents = requireNonNull(segment.contents());
    return Api.object()
        .put("segmentName", segment.name())
        .put("segmentUUID", segment.id())
        .put("segmentStatus", "READY")
        .put("tableName", contents.table())
        .put("tableSize", contents.bytes())
        .put("keptRowsSize", report.keptBytes())
        .put("regionCount", report.regions())
        .put("dateRangeStart", range(segment.ref()).start())
        .put("dateRangeEnd", range(segment.ref()).end())
        .put("sourceCount", contents.sourceRows());
  }

  static StatisticsResponse statistics(
      DeclaredCube cube, Segment segment, SegmentReport report, @Nullable String warning) {
    // Ids of different row keys cannot be compared.
    Set<Long> parents =
        report.dimensions().stream()
                .map(SegmentReport.Dimension::column)
                .toList()
                .equals(cube.definition().rowKeyColumns())
            ? cube.addedParents()
            : Set.of();
    Segment.Contents contents = requireNonNull(segment.contents());
    return new StatisticsResponse(
        cube.definition().name(),
        segment.name(),
        report.precision(),
        report.samplingPercentage(),
        report.mapperOverlap(),
        report.mappers(),
        report.regions(),
        contents.sourceRows(),
        contents.sourceBytes(),
        contents.sourceBytes() == 0 ? 0 : (double) contents.bytes() / contents.sourceBytes(),
        report.dimensions().stream().map(CubeJson::dimension).toList(),
        report.keptColumns().stream().map(Object::toString).toList(),
        report.keptBytes(),
        report.cuboids().stream().map(it -> cuboid(it, parents.contains(it.id()))).toList(),
        warning);
  }

  static VerifyResponse verdict(Verdict verdict, boolean withheld) {
    Verification found = verdict.found();
    return new VerifyResponse(
        verdict.place().name().toLowerCase(Locale.ROOT),
        verdict.place() == Verdict.Place.SEGMENT ? Segment.nameOf(verdict.extent()) : null,
        verdict.extent().toString(),
        verdict.sourceRows(),
        found.cuboids(),
        found.cells(),
        found.differenceCount(),
        withheld && !found.differences().isEmpty()
            ? List.of(Redactor.WITHHELD)
            : found.differences());
  }

  private static StatisticsResponse.Dimension dimension(SegmentReport.Dimension dimension) {
    String alias = dimension.column().alias();
    String prefix = alias.equals(dimension.table().name()) ? "" : alias + ":";
    String name = prefix + dimension.table() + "." + dimension.column().name();
    return new StatisticsResponse.Dimension(name, dimension.bits());
  }

  private static StatisticsResponse.Cuboid cuboid(SegmentReport.Cuboid cuboid, boolean parentOnly) {
    return new StatisticsResponse.Cuboid(
        cuboid.id(),
        cuboid.label(),
        cuboid.parent(),
        cuboid.estimatedRows(),
        cuboid.estimatedBytes(),
        cuboid.rows(),
        cuboid.bytes(),
        cuboid.shards(),
        parentOnly);
  }

  private static long total(Cube cube, ToLongFunction<Segment.Contents> figure) {
    return cube.readySegments().stream()
        .mapToLong(segment -> figure.applyAsLong(requireNonNull(segment.contents())))
        .sum();
  }

  private static long kilobytes(long bytes) {
    return (bytes + 1023) / 1024;
  }
}
