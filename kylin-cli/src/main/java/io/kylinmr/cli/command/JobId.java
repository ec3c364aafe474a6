package io.kylinmr.cli.command;

import io.kylinmr.cli.client.Rest;
import picocli.CommandLine.Parameters;

/** The first argument of a command that works on one job. */
final class JobId {
  @Parameters(index = "0", paramLabel = "ID", description = "The job's id.")
  String id = "";

  /** The job's place in the REST API. */
  String path() {
    return "/jobs/" + Rest.escape(id);
  }

  @Override
  public String toString() {
    return id;
  }
}
