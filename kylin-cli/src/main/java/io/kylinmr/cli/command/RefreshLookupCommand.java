package io.kylinmr.cli.command;

import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "refresh-lookup",
    description = "Take new snapshots of a cube's lookups, without reading its facts.",
    footer = {
      "%nDerived columns then have the new values in every segment. Plain dimensions stay as they were built.",
      Subcommand.EXAMPLE + "refresh-lookup sample_sales"
    })
final class RefreshLookupCommand extends JobCommand {
  @Mixin CubeName cube = new CubeName();

  @Override
  Session.Purpose purpose() {
    return Session.Purpose.JOB;
  }

  @Override
  int run(Session session) throws IOException, InterruptedException {
    Rest rest = session.rest();
    return follow(
        rest,
        rest.put(
            cube.path() + "/refresh_lookup", Rest.body().set("settings", session.jobSettings())));
  }
}
