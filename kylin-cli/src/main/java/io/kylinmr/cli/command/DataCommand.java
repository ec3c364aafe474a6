package io.kylinmr.cli.command;

import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.Terminal;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** A command that asks the server for something and prints the answer. */
abstract class DataCommand extends FormattedCommand {
  /** The -D settings that a job of this command must carry. */
  final Map<String, String> jobSettings = new LinkedHashMap<>();

  /** Returns the exit code. */
  abstract int run(Rest rest) throws IOException, InterruptedException;

  Purpose purpose() {
    return Purpose.REQUEST;
  }

  /** Where to report progress and success. */
  Terminal progress() {
    return terminal();
  }

  /** Reads and checks what it can before a server is started. */
  void prepare() throws IOException {}

  @Override
  public final Integer call() throws IOException, InterruptedException {
    prepare();
    try (Session session = kylin().connect(purpose(), progress())) {
      jobSettings.putAll(session.jobSettings());
      return run(session.rest());
    }
  }
}
