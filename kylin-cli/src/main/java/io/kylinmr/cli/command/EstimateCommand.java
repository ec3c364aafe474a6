package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.EstimateResponse;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.EstimateView;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "estimate",
    description = "Size a cube from a sample of its source, before any build.",
    footer = Subcommand.EXAMPLE + "estimate sample_sales")
final class EstimateCommand extends DataCommand {
  @Mixin DesignSubject subject = new DesignSubject();

  @Override
  void prepare() throws IOException {
    subject.prepare();
  }

  @Override
  int run(Rest rest) throws IOException {
    JsonNode json = subject.ask(rest, "estimate", null, null);
    EstimateResponse estimate = Json.as(json, EstimateResponse.class);
    return report(json, EstimateView.rows(estimate), EstimateView.report(estimate));
  }
}
