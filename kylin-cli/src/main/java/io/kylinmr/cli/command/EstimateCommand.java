package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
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
  int run(Session session) throws IOException {
    JsonNode estimate = subject.ask(session.rest(), "estimate", Rest.body());
    terminal().report(format, estimate, EstimateView.rows(estimate), EstimateView.report(estimate));
    return 0;
  }
}
