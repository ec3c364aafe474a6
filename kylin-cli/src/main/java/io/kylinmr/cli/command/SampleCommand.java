package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.CubeRequests.SampleBody;
import io.kylinmr.api.JobResponse;
import io.kylinmr.api.QueryResponse;
import io.kylinmr.api.SegmentsResponse;
import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.api.TopicRequests.StreamSampleBody;
import io.kylinmr.api.TopicRequests.StreamSampleResponse;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.AnswerView;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.SegmentView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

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

  private static final String STREAM_QUERY =
      """
      select minute_start, count(*) as orders, count(distinct user_id) as buyers, sum(amount) as revenue
      from orders group by minute_start order by minute_start desc limit 5\
      """;

  @Option(
      names = "--stream",
      paramLabel = "BROKER",
      description =
          "Make the streaming example instead: send orders to a topic at this HOST:PORT, and start a live cube on it. Each run sends more.")
  @Nullable String brokers;

  @Override
  Purpose purpose() {
    return Purpose.JOB;
  }

  @Override
  int run(Rest rest) throws IOException, InterruptedException {
    note("Preparing the example...");
    if (brokers != null) {
      return stream(rest);
    }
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

  private int stream(Rest rest) throws IOException, InterruptedException {
    StreamSampleResponse fed =
        Json.as(
            rest.post("/sample/stream", new StreamSampleBody(brokers)), StreamSampleResponse.class);
    note("Sent %d orders to the topic %s.".formatted(fed.messages(), fed.topic()));
    StreamCommand.Start start = new StreamCommand.Start();
    start.spec = spec;
    start.format = format;
    start.noWait = noWait;
    start.cube.name = fed.cube();
    int exitCode = start.run(rest);
    if (exitCode == 0 && !noWait && format == Format.TABLE) {
      JsonNode answer = rest.post("/query", Map.of("project", fed.project(), "sql", STREAM_QUERY));
      terminal().result("\n" + STREAM_QUERY + ";\n");
      print(answer, AnswerView.rows(Json.as(answer, QueryResponse.class)));
      note(
          "\nNext, run this command again to send more, or try:\n  kylin.sh query %s\n  kylin.sh stream status %2$s\n  kylin.sh stream stop %2$s"
              .formatted(fed.project(), fed.cube()));
    }
    return exitCode;
  }
}
