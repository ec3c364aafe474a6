package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.ServerControl;
import io.kylinmr.api.StreamResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.StreamView;
import java.io.IOException;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "stream",
    description = "Have a cube on a Kafka topic answer with each message as it arrives.",
    synopsisSubcommandLabel = "ACTION",
    subcommands = {StreamCommand.Start.class, StreamCommand.Stop.class, StreamCommand.Status.class},
    footer = Subcommand.EXAMPLE + "stream start clicks%n  kylin.sh stream status clicks")
final class StreamCommand extends Subcommand {
  private static final long POLL_MILLIS = 200;

  @Override
  public Integer call() {
    throw CommandException.mistake(
        "Say what to do: start, stop or status. See: kylin.sh stream --help");
  }

  /** An action that ends by showing the stream. It exits 1 if something holds that up. */
  abstract static class Action extends DataCommand {
    @Mixin CubeName cube = new CubeName();

    final String path() {
      return cube.path() + "/stream";
    }

    /** Looks again for as long as the stream is {@code underWay}, and has no problem. */
    final int show(Rest rest, JsonNode first, Predicate<StreamResponse> underWay)
        throws IOException, InterruptedException {
      JsonNode json = first;
      StreamResponse stream = Json.as(json, StreamResponse.class);
      while (stream.problem() == null && underWay.test(stream)) {
        terminal().status(StreamView.activity(stream));
        Thread.sleep(POLL_MILLIS);
        json = rest.get(path());
        stream = Json.as(json, StreamResponse.class);
      }
      terminal().clearStatus();
      report(json, StreamView.rows(stream), StreamView.lines(stream));
      if (!stream.state().equals("off")
          && Json.as(rest.get("/admin/server"), ServerControl.Status.class).url() == null) {
        note(
            "No server is running, so messages wait in the topic. To read them as they arrive: kylin.sh start");
      }
      return stream.problem() == null ? 0 : CommandException.FAILURE;
    }
  }

  @Command(
      name = "start",
      description =
          "Start a cube's stream, and wait until answers have all messages. It stays on across restarts.",
      footer = EXAMPLE + "stream start clicks")
  static final class Start extends Action {
    @Option(names = "--no-wait", description = "Return at once.")
    boolean noWait;

    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      long[] idleLooks = new long[1];
      return show(
          rest,
          rest.put(path()),
          stream -> {
            // The stream of an empty topic starts only with its first message.
            boolean idle = stream.job() == null && stream.lagOffsets() == 0;
            idleLooks[0] = idle ? idleLooks[0] + 1 : 0;
            return !noWait
                && (stream.state().equals("starting") || stream.state().equals("recovering"))
                && idleLooks[0] * POLL_MILLIS < 3000;
          });
    }
  }

  @Command(
      name = "stop",
      description = "Stop a cube's stream, and wait until a last build has taken in its tail.",
      footer = EXAMPLE + "stream stop clicks")
  static final class Stop extends Action {
    @Option(names = "--no-wait", description = "Return at once.")
    boolean noWait;

    @Option(
        names = "--force",
        description =
            "Stop without that build, as when the broker is gone. Answers lose the tail's messages until the next build.")
    boolean force;

    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      return show(
          rest,
          rest.delete(path() + "?force=" + force),
          stream -> !noWait && stream.state().equals("stopping"));
    }
  }

  @Command(
      name = "status",
      description =
          "Show a stream's state, lag, memory and bad messages. Exits 1 if something holds it up.",
      footer = EXAMPLE + "stream status clicks")
  static final class Status extends Action {
    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      return show(rest, rest.get(path()), stream -> false);
    }
  }
}
