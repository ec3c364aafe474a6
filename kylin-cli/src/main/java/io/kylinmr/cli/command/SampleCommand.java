package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.CubeRequests.SampleBody;
import io.kylinmr.api.JobResponse;
import io.kylinmr.api.QueryResponse;
import io.kylinmr.api.SegmentsResponse;
import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.AnswerView;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.SegmentView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "sample",
    description = "Create the example's tables and cube, build it and query it. Safe to repeat.",
    footer = Subcommand.EXAMPLE + "sample")
final class SampleCommand extends JobCommand {
  private static final String QUERY =
      """
      select continent, category, count(*) as sales, sum(price) as revenue
      from dw_sales s
      join dim_region r on s.regionid = r.regionid
      join dim_product p on s.productid = p.productid
      group by continent, category
      order by revenue desc limit 5\
      """;

  @Override
  Purpose purpose() {
    return Purpose.JOB;
  }

  @Override
  int run(Rest rest) throws IOException, InterruptedException {
    note("Preparing the example...");
    JsonNode submitted = rest.post("/sample", new SampleBody(jobSettings));
    int exitCode = follow(rest, submitted);
    if (exitCode == 0 && !noWait && format == Format.TABLE) {
      JobResponse job = Json.as(submitted, JobResponse.class);
      JsonNode segments = rest.get("/cubes/" + Rest.escape(job.cube())).path("segments");
      terminal().result("");
      print(
          segments,
          SegmentView.rows(Json.list(segments, SegmentsResponse.Checked.class), List.of()));
      JsonNode answer = rest.post("/query", Map.of("project", job.projectName(), "sql", QUERY));
      terminal().result("\n" + QUERY + ";\n");
      print(answer, AnswerView.rows(Json.as(answer, QueryResponse.class)));
      note(
          "\nNext, try:\n  kylin.sh query %s\n  kylin.sh stats %s\n  kylin.sh verify %s"
              .formatted(job.projectName(), job.cube(), job.cube()));
    }
    return exitCode;
  }
}
