package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.StatisticsView;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "stats",
    description = "Show each segment's cuboids, with estimated and real sizes.",
    footer = {
      "%nKylin's name for it, org.apache.kylin.engine.mr.common.CubeStatsReader, works too.",
      Subcommand.EXAMPLE + "stats sample_sales"
    })
final class StatsCommand extends DataCommand {
  @Mixin CubeName cube = new CubeName();

  @Override
  int run(Session session) throws IOException {
    JsonNode segments = session.rest().get(cube.path() + "/stats");
    List<String> lines =
        segments.valueStream().flatMap(segment -> StatisticsView.report(segment).stream()).toList();
    terminal().report(format, segments, StatisticsView.rows(segments), lines);
    if (segments.isEmpty()) {
      terminal().note("%s has no ready segment. Build one first.".formatted(cube));
    }
    return 0;
  }
}
