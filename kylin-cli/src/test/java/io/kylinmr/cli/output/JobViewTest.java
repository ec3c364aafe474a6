package io.kylinmr.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.api.JobResponse;
import io.kylinmr.cli.client.Json;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobViewTest {
  @Test
  void aFinishedJobTellsItsWarningsAndWhatItStored() throws IOException {
    assertThat(
            outcomeOf(
                """
                "job_status":"FINISHED","duration_ms":125000,"segment":{"input_records":9902,"cells":1,
                "size_bytes":3145728,"algorithm":"layer"},
                "warnings":["The inner join to CATEGORY dropped 98 rows that had no match."]"""))
        .containsExactly(
            "The inner join to CATEGORY dropped 98 rows that had no match.",
            "Built all rows of c: 9,902 rows, 1 cell, 3.0 MB, 2 min 5 s (layer).");
  }

  @Test
  void aFailedJobTellsItsStepItsCauseAndTheWayOut() throws IOException {
    assertThat(
            outcomeOf(
                """
                "job_status":"ERROR","error":"Key 1 is there twice.",
                "steps":[{"name":"a","step_status":"FINISHED"},{"name":"b","step_status":"ERROR"}]"""))
        .startsWith("Building all rows of c failed at 'b': Key 1 is there twice.")
        .anyMatch(line -> line.endsWith("kylin.sh resume j"));
  }

  @Test
  void aJobThatWaitsToRetryTellsWhy() throws IOException {
    assertThat(
            JobView.details(
                jobWith(
                    """
                    "job_status":"PENDING","retry":{"number":2,"delay_ms":1500,"cause":"No route"}""")))
        .contains("Waiting 1.5 s for retry 2, after: No route");
  }

  @Test
  void aMergeTellsOfNoJoinsAndOfWhatRetentionRetired() throws IOException {
    assertThat(
            outcomeOf(
                """
                "job_status":"FINISHED","operation":"merge","duration_ms":1500,"segment":{"input_records":2,
                "cells":3,"size_bytes":4,"algorithm":"merge","dropped_by_join":{"CATEGORY":98}},
                "steps":[{"info":{}},{"info":{"retired_by_retention":"[a, b)"}}]"""))
        .containsExactly(
            "Merged all rows of c: 2 rows, 3 cells, 4 B, 1.5 s (from stored cuboids).",
            "Retention retired [a, b). See: kylin.sh history c");
  }

  @Test
  void aJobWhoseSegmentHasGoneClaimsNoFigures() throws IOException {
    assertThat(outcomeOf("\"job_status\":\"FINISHED\",\"duration_ms\":1500,\"segment\":null"))
        .containsExactly(
            "Built all rows of c in 1.5 s. That segment has been replaced or retired since.");
  }

  private static List<String> outcomeOf(String fields) throws IOException {
    return JobView.outcome(jobWith(fields));
  }

  private static JobResponse jobWith(String fields) throws IOException {
    String defaults =
        """
        "uuid":"j","name":"n","operation":"build","related_cube":"c","range":"all rows",""";
    return Json.as(new ObjectMapper().readTree("{" + defaults + fields + "}"), JobResponse.class);
  }
}
