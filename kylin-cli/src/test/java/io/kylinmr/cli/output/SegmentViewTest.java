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
}
