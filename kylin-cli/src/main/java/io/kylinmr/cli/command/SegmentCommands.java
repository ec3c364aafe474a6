package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.CubeRequests.RollbackBody;
import io.kylinmr.api.CubeResponse;
import io.kylinmr.api.OperationResponse;
import io.kylinmr.api.RollbackResponse;
import io.kylinmr.api.SegmentRange;
import io.kylinmr.api.SegmentsResponse;
import io.kylinmr.api.StatisticsResponse;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.HistoryView;
import io.kylinmr.cli.output.SegmentView;
import io.kylinmr.cli.output.StatisticsView;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands that show a cube's segments and their history, or roll that back. */
final class SegmentCommands {
  private SegmentCommands() {}

  @Command(
      name = "segments",
      description = "List a cube's segments and holes, and what they need.",
      footer = Subcommand.EXAMPLE + "segments sample_sales")
  static final class Segments extends DataCommand {
    @Mixin CubeName cube = new CubeName();

    @Override
    int run(Rest rest) throws IOException {
      JsonNode json = rest.get(cube.path() + "/segments");
      SegmentsResponse answer = Json.as(json, SegmentsResponse.class);
      List<SegmentRange> holes = format == Format.TABLE ? answer.holes() : List.of();
      print(json.path("segments"), SegmentView.rows(answer.segments(), holes));
      answer.notes().forEach(this::note);
      return 0;
    }
  }

  @Command(
      name = "stats",
      description = "Show each segment's cuboids, with estimated and real sizes.",
      footer = {
        "%nKylin's name for it, org.apache.kylin.engine.mr.common.CubeStatsReader, works too.",
        Subcommand.EXAMPLE + "stats sample_sales"
      })
  static final class Stats extends DataCommand {
    @Mixin CubeName cube = new CubeName();

    @Override
    int run(Rest rest) throws IOException {
      JsonNode json = rest.get(cube.path() + "/stats");
      List<StatisticsResponse> segments = Json.list(json, StatisticsResponse.class);
      List<String> lines =
          segments.stream().flatMap(segment -> StatisticsView.report(segment).stream()).toList();
      report(json, StatisticsView.rows(segments), lines);
      if (segments.isEmpty()) {
        note("%s has no ready segment. Build one first.".formatted(cube));
      }
      return 0;
    }
  }

  @Command(
      name = "history",
      description = "List what was done to a cube, the oldest first.",
      footer = Subcommand.EXAMPLE + "history sample_sales")
  static final class History extends DataCommand {
    @Mixin CubeName cube = new CubeName();

    @Override
    int run(Rest rest) throws IOException {
      JsonNode json = rest.get(cube.path() + "/history");
      return print(json, HistoryView.rows(Json.list(json, OperationResponse.class)));
    }
  }

  @Command(
      name = "rollback",
      description = "Undo an operation at once, and keep what was built since.",
      footer = Subcommand.EXAMPLE + "rollback sample_sales 12")
  static final class Rollback extends DataCommand {
    @Mixin CubeName cube = new CubeName();

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "OPERATION",
        description =
            "Its id in the history. Default: the latest change of segments that still stands.")
    @Nullable Long operation;

    @Override
    int run(Rest rest) throws IOException {
      JsonNode json = rest.put(cube.path() + "/rollback", new RollbackBody(operation));
      RollbackResponse answer = Json.as(json, RollbackResponse.class);
      OperationResponse rollback = answer.entry();
      if (format != Format.TABLE) {
        print(json, HistoryView.rows(List.of(rollback)));
      }
      JsonNode history = rest.get(cube.path() + "/history");
      HistoryView.rollback(rollback, Json.list(history, OperationResponse.class))
          .forEach(this::remark);
      answer.notes().forEach(this::remark);
      remark(HistoryView.howToUndo(cube.name, rollback));
      CubeResponse now = Json.as(rest.get(cube.path()), CubeResponse.class);
      if (now.status().equals("DISABLED")
          && now.segments().stream().anyMatch(segment -> segment.status().equals("READY"))) {
        remark(
            "%s is disabled. For it to answer queries: kylin.sh enable %s".formatted(cube, cube));
      }
      return 0;
    }
  }
}
