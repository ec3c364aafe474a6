package io.kylinmr.rest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.build.verify.Verdict;
import io.kylinmr.build.verify.Verification;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.service.security.Caller;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** Cubes and segments in Kylin's shapes, with our additions as extra fields. */
final class CubeJson {
  private static final int COST = 50;

  private CubeJson() {}

  static ObjectNode cube(DeclaredCube declared, Cube cube) {
    CubeDefinition definition = declared.definition();
    Partitioning partitioning = definition.model().partitioning();
    long bytes = total(cube, Segment.Contents::bytes);
    ObjectNode json =
        Api.object()
            .put("name", definition.name())
            .put("display_name", definition.name())
            .put("descriptor", definition.name())
            .put("owner", Caller.NAME)
            .put("status", cube.enabled() ? "READY" : "DISABLED")
            .put("cost", COST)
            .put("project", declared.project())
            .put("model", definition.model().name())
            .put("is_streaming", false)
            .put(
                "partitionDateColumn",
                partitioning == null
                    ? null
                    : partitioning.dateColumns().stream()
                        .map(ColumnRef::toString)
                        .collect(joining(",")))
            .put("partitionDateStart", declared.firstStart())
            .put("isStandardPartitioned", partitioning != null)
            .put("size_kb", kilobytes(bytes))
            .put("input_records_count", total(cube, Segment.Contents::sourceRows))
            .put("input_records_size", total(cube, Segment.Contents::sourceBytes))
            .put("size_bytes", bytes)
            .put("cuboid_count", definition.cuboids().parents().size() + 1);
    // Kylin's scripts take every one of the segments for a range.
    json.set(
        "undated_segment",
        cube.coveredBy(Untimed.UNDATED).stream().findFirst().map(CubeJson::segment).orElse(null));
    return json.set(
        "segments",
        Api.array(
            cube.segments().stream()
                .filter(segment -> segment.extent() != Untimed.UNDATED)
                .map(CubeJson::segment)));
  }

  static ObjectNode segment(Segment segment) {
    Segment.Contents contents = segment.contents();
    ObjectNode json =
        range(segment.extent())
            .put("uuid", segment.id())
            .put("status", contents == null ? "NEW" : "READY")
            .put("is_merged", contents != null && contents.algorithm() == BuildMethod.MERGE)
            .put("create_time_utc", segment.createdAt())
            .put("last_build_job_id", segment.jobId());
    if (contents == null) {
      return json.put("last_build_time", 0)
          .put("size_kb", 0)
          .put("input_records", 0)
          .put("input_records_size", 0);
    }
    return json.put("last_build_time", contents.builtAt())
        .put("size_kb", kilobytes(contents.bytes()))
        .put("input_records", contents.sourceRows())
        .put("input_records_size", contents.sourceBytes())
        .put("storage_location_identifier", contents.table())
        .put("size_bytes", contents.bytes())
        .put("cells", contents.cells())
        .put("algorithm", contents.algorithm().label())
        .put("fact_rows", contents.factRows())
        .<ObjectNode>set("gaps", Api.array(contents.gaps().stream().map(CubeJson::range)))
        .set("dropped_by_join", Api.tree(contents.droppedByJoin()));
  }

  /** The fields of a segment that a gap between segments has too. */
  static ObjectNode range(Extent extent) {
    return Api.object()
        .put("name", Segment.nameOf(extent))
        .put("date_range_start", extent.bounds().start())
        .put("date_range_end", extent.bounds().end())
        .put("range", extent.toString());
  }

  static ObjectNode table(Segment segment, SegmentReport report) {
    Segment.Contents contents = requireNonNull(segment.contents());
    return Api.object()
        .put("segmentName", segment.name())
        .put("segmentUUID", segment.id())
        .put("segmentStatus", "READY")
        .put("tableName", contents.table())
        .put("tableSize", contents.bytes())
        .put("regionCount", report.regions())
        .put("dateRangeStart", segment.extent().bounds().start())
        .put("dateRangeEnd", segment.extent().bounds().end())
        .put("sourceCount", contents.sourceRows());
  }

  static ObjectNode statistics(String cube, Segment segment, SegmentReport report) {
    Segment.Contents contents = requireNonNull(segment.contents());
    ObjectNode json =
        Api.object()
            .put("cube", cube)
            .put("segment", segment.name())
            .put("hll_precision", report.precision())
            .put("sampling_percentage", report.samplingPercentage())
            .put("mapper_overlap_ratio", report.mapperOverlap())
            .put("mapper_count", report.mappers())
            .put("region_count", report.regions())
            .put("source_rows", contents.sourceRows())
            .put("source_bytes", contents.sourceBytes())
            .put(
                "expansion_rate",
                contents.sourceBytes() == 0
                    ? 0
                    : (double) contents.bytes() / contents.sourceBytes());
    json.set("dimensions", Api.array(report.dimensions().stream().map(CubeJson::dimension)));
    return json.set("cuboids", Api.array(report.cuboids().stream().map(CubeJson::cuboid)));
  }

  static ObjectNode verdict(Verdict verdict) {
    Verification verification = verdict.found();
    return Api.object()
        .put("place", verdict.place().name().toLowerCase(Locale.ROOT))
        .put(
            "segment",
            verdict.place() == Verdict.Place.SEGMENT ? Segment.nameOf(verdict.extent()) : null)
        .put("range", verdict.extent().toString())
        .put("source_rows", verdict.sourceRows())
        .put("cuboids", verification.cuboids())
        .put("cells", verification.cells())
        .put("difference_count", verification.differenceCount())
        .set("differences", Api.tree(verification.differences()));
  }

  private static ObjectNode dimension(SegmentReport.Dimension dimension) {
    String alias = dimension.column().alias();
    String prefix = alias.equals(dimension.table().name()) ? "" : alias + ":";
    return Api.object()
        .put("name", prefix + dimension.table() + "." + dimension.column().name())
        .put("bits", dimension.bits());
  }

  private static ObjectNode cuboid(SegmentReport.Cuboid cuboid) {
    return Api.object()
        .put("id", cuboid.id())
        .put("label", cuboid.label())
        .put("parent", cuboid.parent())
        .put("estimated_rows", cuboid.estimatedRows())
        .put("estimated_bytes", cuboid.estimatedBytes())
        .put("rows", cuboid.rows())
        .put("bytes", cuboid.bytes())
        .put("shards", cuboid.shards());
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
