package io.kylinmr.api;

import java.util.List;

/**
 * What a request would do to a cube.
 *
 * @param jobs the range of each job that it would start
 * @param restored the retired segments that it would bring back
 * @param retired the ready segments that it would remove or replace
 * @param notes what else would be lost, or be left to do
 */
public record DryRunResponse(
    List<SegmentRange> jobs,
    List<SegmentResponse> restored,
    List<SegmentResponse> retired,
    List<String> notes) {}
