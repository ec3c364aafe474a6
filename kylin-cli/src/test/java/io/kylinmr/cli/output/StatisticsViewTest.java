package io.kylinmr.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.api.StatisticsResponse;
import io.kylinmr.cli.client.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class StatisticsViewTest {
  @Test
  void theTreeIsIndentedAndSortedAsInKylin() throws IOException {
    JsonNode segment =
        new ObjectMapper()
            .readTree(
                """
                {"cube":"c","segment":"FULL_BUILD","expansion_rate":1.5,
                 "dimensions":[{"name":"DB.T.A","bits":9}],"cuboids":[
                 {"id":1,"label":"001","parent":3,"estimated_rows":150,"estimated_bytes":1,"rows":149,"bytes":1},
                 {"id":5,"label":"101","parent":7,"estimated_rows":900,"estimated_bytes":1,"rows":901,"bytes":1},
                 {"id":3,"label":"011","parent":7,"estimated_rows":450,"estimated_bytes":10486,"rows":450,"bytes":1,"parent_only":true},
                 {"id":7,"label":"111","parent":null,"estimated_rows":9000,"estimated_bytes":262144,"rows":9010,"bytes":1048576}]}
                """);
    assertThat(StatisticsView.report(Json.as(segment, StatisticsResponse.class)))
        .startsWith("=".repeat(76), "Statistics of c[FULL_BUILD]", "")
        .contains(
            "Total cuboids: 4",
            "Stored only as parents: 1 cuboid, 0 MB",
            "Total estimated rows: 10500",
            "Total real rows: 10510",
            "Expansion rate: 150%")
        .endsWith(
            "Length of dimension DB.T.A is 2",
            "|---- Cuboid 111, est row: 9000, est MB: 0.25, real row: 9010, real MB: 1",
            "    |---- Cuboid 011, est row: 450, est MB: 0.01, shrink: 5%, real row: 450, real MB: 0, only a parent",
            "        |---- Cuboid 001, est row: 150, est MB: 0, shrink: 33.33%, real row: 149, real MB: 0",
            "    |---- Cuboid 101, est row: 900, est MB: 0, shrink: 10%, real row: 901, real MB: 0",
            "-".repeat(76));
  }
}
