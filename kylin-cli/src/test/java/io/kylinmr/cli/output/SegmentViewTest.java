package io.kylinmr.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.api.SegmentsResponse;
import io.kylinmr.cli.client.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class SegmentViewTest {
  @Test
  void holesStandBetweenTheirNeighboursAndEachNeedIsMarked() throws IOException {
    JsonNode answer =
        new ObjectMapper()
            .readTree(
                """
        {"holes": [{"name": "", "range": "b", "date_range_start": 2}], "segments": [
          {"name": "", "last_build_job_id": "", "range": "a", "date_range_start": 1, "status": "READY", "definition": "up_to_date", "stale": null},
          {"name": "", "last_build_job_id": "", "range": "c", "date_range_start": 3, "status": "READY", "definition": "needs_source",
           "stale": ["DB.T has changed"], "gaps": [{"name": "", "range": "d"}]}]}""");
    StringWriter table = new StringWriter();
    SegmentsResponse cube = Json.as(answer, SegmentsResponse.class);
    SegmentView.rows(cube.segments(), cube.holes()).printTable(new PrintWriter(table));
    assertThat(table.toString().lines().skip(1).map(line -> line.strip().replaceAll(" +", " ")))
        .containsExactly(
            "a READY 0 0 0 B",
            "b HOLE",
            "c READY 0 0 0 B outdated: optimize rebuilds it from the source; stale: DB.T has changed; never built: d");
  }

  @Test
  void aStreamsSegmentsGoByOffsetsAndTellOfTheirTimesAndLosses() throws IOException {
    JsonNode answer =
        new ObjectMapper()
            .readTree(
                """
        {"holes": [{"name": "", "range": "b", "source_offset_start": 5}], "segments": [
          {"name": "", "last_build_job_id": "", "range": "a", "status": "READY", "source_offset_start": 0,
           "date_range_start": 86400000, "date_range_end": 90000000, "messages": {"bad": 2, "lost_offsets": 1}},
          {"name": "", "last_build_job_id": "", "range": "c", "status": "NEW", "source_offset_start": 9}]}""");
    StringWriter table = new StringWriter();
    SegmentsResponse cube = Json.as(answer, SegmentsResponse.class);
    SegmentView.rows(cube.segments(), cube.holes()).printTable(new PrintWriter(table));
    assertThat(table.toString().lines().skip(1).map(line -> line.strip().replaceAll(" +", " ")))
        .containsExactly(
            "a READY 0 0 0 B times [1970-01-02, 1970-01-02 01:00:00); 2 bad messages; 1 offset dropped before the build",
            "b HOLE",
            "c NEW 0 0 0 B");
  }
}
