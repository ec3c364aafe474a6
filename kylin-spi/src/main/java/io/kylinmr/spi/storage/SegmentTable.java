package io.kylinmr.spi.storage;

import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.settings.Settings;
import java.util.List;

/** The table that holds one segment's blocks, with a region for each shard. */
public record SegmentTable(
    String segmentId, int regions, List<MeasureGroup> measureGroups, Settings settings) {}
