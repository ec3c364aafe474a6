package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Rest;
import java.io.IOException;
import picocli.CommandLine.Option;

/** A command that sets jobs going, follows them and prints them. */
abstract class JobCommand extends DataCommand {
  @Option(names = "--no-wait", description = "Return at once; the job goes on in the background.")
  boolean noWait;

  /** {@code submitted} is a job, an array of jobs or null. Returns the exit code. */
  final int follow(Rest rest, JsonNode submitted) throws IOException, InterruptedException {
    return new JobFollower(id -> rest.get("/jobs/" + id), format, terminal(), progress())
        .follow(submitted, !noWait);
  }
}
