package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.CubeRequests.BuildBody;
import io.kylinmr.api.CubeRequests.LookupBody;
import io.kylinmr.api.CubeRequests.RangeBody;
import io.kylinmr.api.CubeRequests.StaleBody;
import io.kylinmr.api.JobResponse;
import io.kylinmr.api.SegmentRange;
import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.JobView;
import io.kylinmr.cli.output.SegmentView;
import io.kylinmr.cli.output.Terminal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that start jobs on a cube. */
final class BuildCommands {
  private BuildCommands() {}

  /** A command that starts jobs on a range of a cube. */
  abstract static class RangeCommand extends JobCommand {
    static final String TIMES =
        "%nA time is a date, a date and time, today, yesterday or epoch milliseconds. For a stream, give an offset from a segment's name instead.";

    @Mixin CubeName cube = new CubeName();

    @Option(names = "--start", paramLabel = "TIME", description = "Inclusive.")
    @Nullable String start;

    @Option(names = "--end", paramLabel = "TIME", description = "Exclusive.")
    @Nullable String end;

    @Option(
        names = "--priority",
        paramLabel = "N",
        description = "From -1000 to 1000. Of the jobs that wait, the highest goes first.")
    @Nullable Integer priority;

    @Option(
        names = "--engine",
        paramLabel = "NAME",
        description = "mr or spark. By default the cube's.")
    @Nullable String engine;

    @Override
    final Purpose purpose() {
      return Purpose.JOB;
    }

    /** The job's settings, with its priority and its engine. */
    final Map<String, String> settings() {
      if (priority != null) {
        jobSettings.put("kylin.job.priority", priority.toString());
      }
      if (engine != null) {
        jobSettings.put("kylin.engine", engine);
      }
      return jobSettings;
    }

    /** Only a BUILD is left out if the cube does not need it. */
    final JsonNode submit(Rest rest, String type, boolean force) throws IOException {
      boolean ifNeeded = type.equals("BUILD");
      return rest.put(
          cube.path() + "/build",
          new BuildBody(type, null, null, force, false, start, end, settings(), 0, ifNeeded));
    }
  }

  @Command(
      name = "build",
      description = "Build a segment of a cube, or several.",
      footer = {
        RangeCommand.TIMES,
        "By default the range runs from the end of the last segment to today, or to a stream's latest offsets.",
        "Without a terminal, success prints nothing, unless --format is csv or json.",
        Subcommand.EXAMPLE + "build sample_sales --start 2024-01-01 --end 2024-02-01"
      })
  static final class Build extends RangeCommand {
    @Option(
        names = "--every",
        paramLabel = "LENGTH",
        description =
            "Build what the range lacks, holes too, in segments of 1d, 12h, 1w, 3mo and so on. By default it starts with the first segment.")
    @Nullable String every;

    @Option(
        names = "--algorithm",
        paramLabel = "NAME",
        description = "auto, partitioned, inmem or layer.")
    @Nullable String algorithm;

    @Option(
        names = "--force",
        description =
            "Allow an end beyond tomorrow, or a rebuild that loses days or most rows. For a stream, go on past messages that are gone or cannot be read.")
    boolean force;

    @Override
    Terminal progress() {
      return terminal().ifWatched();
    }

    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      if (algorithm != null) {
        jobSettings.put("kylin.cube.algorithm", algorithm);
      }
      JsonNode submitted =
          every == null
              ? submit(rest, "BUILD", force)
              : rest.put(
                  cube.path() + "/backfill", new RangeBody(start, end, every, force, settings()));
      if (submitted.isEmpty() && rest.get(cube.path()).path("is_streaming").asBoolean()) {
        progress().note("Nothing to build: the topic of %s has no new messages.".formatted(cube));
      } else if (submitted.isEmpty()) {
        progress()
            .note(
                every == null
                    ? "Nothing to build: %s already reaches that end. To rebuild a range, give --start."
                        .formatted(cube)
                    : "Nothing to build: the segments of %s cover that range.".formatted(cube));
      } else if ((start != null || end != null)
          && submitted.isObject()
          && Json.as(submitted, JobResponse.class).segmentName().equals("FULL_BUILD")) {
        progress()
            .note(
                "%s has no partition column, so all its rows are built, whatever the range."
                    .formatted(cube));
      }
      return follow(rest, submitted);
    }
  }

  @Command(
      name = "refresh",
      description = "Rebuild segments from the source. The old ones answer meanwhile.",
      footer = {
        RangeCommand.TIMES,
        "The range is widened to whole segments, which become one.",
        Subcommand.EXAMPLE + "refresh sample_sales --start 2024-01-15 --end 2024-01-16"
      })
  static final class Refresh extends RangeCommand {
    @Option(
        names = "--stale",
        description =
            "Rebuild each segment whose source has changed, and say why. Without a terminal, success prints nothing.")
    boolean stale;

    @Option(names = "--facts-only", description = "With --stale, pass by changes in lookups.")
    boolean factsOnly;

    @Option(
        names = "--force",
        description = "Allow a rebuild that loses expired days or messages, or most rows.")
    boolean force;

    @Override
    void prepare() {
      if (stale && (start != null || end != null)) {
        throw CommandException.mistake("Give --stale or a range, not both.");
      }
      if (factsOnly && !stale) {
        throw CommandException.mistake("--facts-only goes with --stale.");
      }
    }

    @Override
    Terminal progress() {
      return stale ? terminal().ifWatched() : terminal();
    }

    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      JsonNode submitted =
          stale
              ? rest.put(
                  cube.path() + "/refresh_stale", new StaleBody(force, factsOnly, settings()))
              : submit(rest, "REFRESH", force);
      if (submitted.isEmpty()) {
        progress()
            .note(
                "Nothing to refresh: no segment of %s is known to be stale, apart from any whose partitions or messages the source has dropped."
                    .formatted(cube));
      }
      if (stale) {
        for (JobResponse job : Json.list(submitted, JobResponse.class)) {
          JobView.reason(job).ifPresent(progress()::note);
        }
      }
      return follow(rest, submitted);
    }
  }

  @Command(
      name = "refresh-lookup",
      description = "Take new snapshots of a cube's lookups, without reading its facts.",
      footer = {
        "%nDerived columns then have the new values in every segment. Plain dimensions stay as they were built.",
        Subcommand.EXAMPLE + "refresh-lookup sample_sales"
      })
  static final class RefreshLookup extends JobCommand {
    @Mixin CubeName cube = new CubeName();

    @Override
    Purpose purpose() {
      return Purpose.JOB;
    }

    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      LookupBody all = new LookupBody(null, null, jobSettings);
      return follow(rest, rest.put(cube.path() + "/refresh_lookup", all));
    }
  }

  @Command(
      name = "merge",
      description = "Merge segments into one, without reading the source.",
      footer = {
        RangeCommand.TIMES,
        "It takes the segments that lie wholly in the range, by default all.",
        Subcommand.EXAMPLE + "merge sample_sales --start 2024-01-01 --end 2024-02-01"
      })
  static final class Merge extends RangeCommand {
    @Option(names = "--force", description = "Merge across holes.")
    boolean force;

    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      return follow(rest, submit(rest, "MERGE", force));
    }
  }

  @Command(
      name = "optimize",
      description = "Bring segments up to date with the cube's definition, one by one.",
      footer = {
        RangeCommand.TIMES,
        "It takes the segments that have any of the range, by default all.",
        Subcommand.EXAMPLE + "optimize sample_sales"
      })
  static final class Optimize extends RangeCommand {
    @Option(names = "--force", description = "Allow a rebuild from the source that loses rows.")
    boolean force;

    @Override
    int run(Rest rest) throws IOException, InterruptedException {

      JsonNode job =
          rest.put(cube.path() + "/optimize", new RangeBody(start, end, null, force, settings()));
      if (job.isNull()) {
        remark("Nothing to optimize: those segments of %s are up to date.".formatted(cube));
      }
      int exitCode = follow(rest, job);
      if (exitCode != 0 || noWait) {
        return exitCode;
      }
      JsonNode outdated =
          rest.get(cube.path() + "/outdated?" + bound("start", start) + "&" + bound("end", end));
      List<SegmentRange> left = Json.list(outdated, SegmentRange.class);
      if (!left.isEmpty()) {
        throw CommandException.failure(
            "Still not up to date in %s, because another job held the range: %s. Run optimize again once that job has ended."
                .formatted(cube, SegmentView.ranges(left)));
      }
      return 0;
    }

    private static String bound(String name, @Nullable String time) {
      return time == null ? "" : name + "=" + Rest.escape(time);
    }
  }

  @Command(
      name = CubeBuildingTool.NAME,
      hidden = true,
      description = "Queue a job with Kylin's flags, and return at once.",
      footer = Subcommand.EXAMPLE + CubeBuildingTool.NAME + " --cube sales --endTime 1706745600000")
  static final class CubeBuildingTool extends DataCommand {
    static final String NAME = "org.apache.kylin.tool.job.CubeBuildingCLI";

    @Option(
        names = {"--cube", "-cube"},
        required = true,
        paramLabel = "CUBE",
        description = "The cube's name.")
    String cube = "";

    @Option(
        names = {"--startTime", "-startTime"},
        paramLabel = "MILLIS",
        description = "Inclusive, in UTC. Default: 0, with which a build continues the cube.")
    long start;

    @Option(
        names = {"--endTime", "-endTime"},
        required = true,
        paramLabel = "MILLIS",
        description = "Exclusive, in UTC.")
    long end;

    @Option(
        names = {"--buildType", "-buildType"},
        paramLabel = "TYPE",
        description = "BUILD (default), REFRESH or MERGE.")
    String type = "BUILD";

    @Override
    Purpose purpose() {
      return Purpose.JOB;
    }

    @Override
    int run(Rest rest) throws IOException {
      BuildBody body =
          new BuildBody(type, start, end, false, false, null, null, jobSettings, 0, false);
      return JobCommands.reportOutcome(
          this, rest.put("/cubes/" + Rest.escape(cube) + "/rebuild", body));
    }
  }
}
