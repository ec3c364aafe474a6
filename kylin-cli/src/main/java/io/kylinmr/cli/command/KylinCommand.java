package io.kylinmr.cli.command;

import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.LocalServer;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.Terminal;
import io.kylinmr.cli.shell.Input;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that all commands share, and the way that each ends. */
@Command(
    name = "kylin.sh",
    description = "Builds OLAP cubes from Hive tables with MapReduce, and stores them in HBase.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "%nAll state is in $KYLIN_DATA (default ~/.kylin-mr). No server need be running.",
      "%nExample:%n  kylin.sh sample"
    },
    subcommands = {
      SampleCommand.class,
      QueryCommand.class,
      QueriesCommand.class,
      ApplyCommand.class,
      ExportCommand.class,
      ImportCommand.class,
      TablesCommand.class,
      CubesCommand.class,
      HiveCommand.class,
      BuildCommand.class,
      RefreshCommand.class,
      RefreshLookupCommand.class,
      MergeCommand.class,
      EstimateCommand.class,
      AdviseCommand.class,
      OptimizeCommand.class,
      JobsCommand.class,
      PauseCommand.class,
      ResumeCommand.class,
      CancelCommand.class,
      RollbackJobCommand.class,
      DropJobCommand.class,
      SegmentsCommand.class,
      HistoryCommand.class,
      RollbackCommand.class,
      EnableCommand.class,
      DisableCommand.class,
      CloneCommand.class,
      DeleteSegmentCommand.class,
      PurgeCommand.class,
      DropCommand.class,
      CleanupCommand.class,
      StorageCleanupTool.class,
      CubeBuildingTool.class,
      StatsCommand.class,
      VerifyCommand.class,
      BackupCommand.class,
      RestoreCommand.class,
      MetastoreCommand.class,
      UserCommand.class,
      StartCommand.class,
      StopCommand.class,
      StatusCommand.class,
      DoctorCommand.class,
      RunCommand.class,
      CompletionCommand.class,
      VersionCommand.class
    })
public final class KylinCommand {
  private static final String KYLIN_STATS_TOOL =
      "org.apache.kylin.engine.mr.common.CubeStatsReader";
  private static final int HELP_WIDTH = 100;

  private final LocalServer server;
  private final Input input;
  private final Terminal terminal;
  private final Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Print the version.")
  boolean version;

  public KylinCommand(LocalServer server, Input input, Terminal terminal) {
    this.input = input;
    this.server = server;
    this.terminal = terminal;
  }

  // A method, so that settings before and after the command's name add up.
  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      scope = ScopeType.INHERIT,
      description = "Override a setting of conf/kylin.properties.")
  void addSettings(Map<String, String> given) {
    settings.putAll(given);
  }

  CommandLine parser() {
    CommandLine line =
        new CommandLine(this)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setUsageHelpWidth(HELP_WIDTH);
    line.getCommandSpec().version(VersionCommand.text());
    return line;
  }

  /** Returns the exit code. */
  public int execute(String... arguments) {
    StringWriter usage = new StringWriter();
    Errors errors = new Errors(terminal, server.log());
    CommandLine line =
        parser()
            .setOut(new PrintWriter(usage, true))
            .setParameterExceptionHandler((mistake, unused) -> errors.ofCall(mistake))
            .setExecutionExceptionHandler((failure, command, parsed) -> errors.ofRun(failure));
    if (arguments.length == 0) {
      terminal.note(line.getUsageMessage().stripTrailing());
      return CommandException.MISTAKE;
    }
    int exitCode =
        line.execute(
            withToolAsCommand(withHelpAsOption(arguments), line.getSubcommands().keySet()));
    terminal.clearStatus();
    if (!usage.toString().isEmpty()) {
      terminal.result(usage.toString().stripTrailing());
    }
    if (terminal.hasLostResults() && exitCode == 0) {
      // A pipe's reader may have left on purpose, as head does.
      if (Files.isRegularFile(Path.of("/dev/stdout"))) {
        terminal.note("Could not write all of the result. Is the disk full?");
      }
      return CommandException.FAILURE;
    }
    return exitCode;
  }

  LocalServer server() {
    return server;
  }

  /** Those given by -D. */
  Map<String, String> settings() {
    return settings;
  }

  Input input() {
    return input;
  }

  Terminal terminal() {
    return terminal;
  }

  Session connect(Session.Purpose purpose) throws IOException, InterruptedException {
    return connect(purpose, terminal);
  }

  Session connect(Session.Purpose purpose, Terminal progress)
      throws IOException, InterruptedException {
    return Session.open(server, purpose, settings, progress::note);
  }

  /** For a command that no setting can affect. */
  void noteUnusedSettings() {
    if (!settings.isEmpty()) {
      terminal.note("-D has no effect on this command.");
    }
  }

  private static String[] withHelpAsOption(String[] arguments) {
    return arguments[0].equals("help")
        ? Stream.concat(Stream.of(arguments).skip(1), Stream.of("--help")).toArray(String[]::new)
        : arguments;
  }

  /** Not an alias, whose length would wreck the list of commands in the help. */
  private static String[] withToolAsCommand(String[] arguments, Set<String> commands) {
    String[] translated = arguments.clone();
    for (int i = 0; i < arguments.length && !commands.contains(arguments[i]); i++) {
      if (arguments[i].equals(KYLIN_STATS_TOOL)) {
        translated[i] = "stats";
      }
    }
    return translated;
  }
}
