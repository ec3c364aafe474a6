package io.kylinmr.cli.command;

import io.kylinmr.api.ServerControl.Purpose;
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
import java.util.List;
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
    description = "Builds OLAP cubes from Hive, databases and Kafka, and answers SQL from them.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "%nAll state is in $KYLIN_DATA (default ~/.kylin-mr). No server need be running.",
      "%nExample:%n  kylin.sh sample"
    })
public final class KylinCommand {
  private static final List<Class<?>> COMMANDS =
      List.of(
          SampleCommand.class,
          QueryCommand.class,
          QueriesCommand.class,
          ApplyCommand.class,
          ExportCommand.class,
          ImportCommand.class,
          TablesCommand.class,
          LoadTopicCommand.class,
          CubeCommands.ListCubes.class,
          HiveCommand.class,
          BuildCommands.Build.class,
          BuildCommands.Refresh.class,
          BuildCommands.RefreshLookup.class,
          BuildCommands.Merge.class,
          StreamCommand.class,
          EstimateCommand.class,
          AdviseCommand.class,
          BuildCommands.Optimize.class,
          JobCommands.ListJobs.class,
          JobCommands.Pause.class,
          JobCommands.Resume.class,
          JobCommands.Cancel.class,
          JobCommands.RollbackJob.class,
          JobCommands.DropJob.class,
          SegmentCommands.Segments.class,
          BadMessagesCommand.class,
          SegmentCommands.History.class,
          SegmentCommands.Rollback.class,
          CubeCommands.Enable.class,
          CubeCommands.Disable.class,
          CubeCommands.Clone.class,
          CubeCommands.DeleteSegment.class,
          CubeCommands.Purge.class,
          CubeCommands.Drop.class,
          CleanupCommands.Cleanup.class,
          CleanupCommands.StorageCleanupTool.class,
          BuildCommands.CubeBuildingTool.class,
          SegmentCommands.Stats.class,
          VerifyCommand.class,
          BackupCommands.Backup.class,
          BackupCommands.Restore.class,
          MetastoreCommand.class,
          UserCommand.class,
          GroupCommand.class,
          RuleCommand.class,
          ServerCommands.Start.class,
          ServerCommands.Stop.class,
          ServerCommands.Restart.class,
          ServerCommands.Status.class,
          DoctorCommand.class,
          ServerCommands.Run.class,
          CompletionCommand.class,
          VersionCommand.class);

  private static final String KYLIN_STATS_TOOL =
      "org.apache.kylin.engine.mr.common.CubeStatsReader";
  private static final int HELP_WIDTH = 100;

  private final LocalServer server;
  private final Input input;
  private final Terminal terminal;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private boolean settingsChanged;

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
    return parser(COMMANDS);
  }

  private CommandLine parser(List<Class<?>> commands) {
    CommandLine line = new CommandLine(this);
    commands.forEach(line::addSubcommand);
    line.setExpandAtFiles(false)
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
        parser(commandsFor(arguments))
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
    if (exitCode != 0) {
      noteChangedSettings();
    }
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

  Session connect(Purpose purpose) throws IOException, InterruptedException {
    return connect(purpose, terminal);
  }

  Session connect(Purpose purpose, Terminal progress) throws IOException, InterruptedException {
    Session session = Session.open(server, purpose, settings, progress::note);
    settingsChanged = session.settingsChanged();
    return session;
  }

  /** For a command that has failed, perhaps for what its user has mended already. */
  void noteChangedSettings() {
    if (settingsChanged) {
      terminal.note(
          "The settings have changed since the server started. To put them in force: kylin.sh restart");
      settingsChanged = false;
    }
  }

  /** For a command that no setting can affect. */
  void noteUnusedSettings() {
    if (!settings.isEmpty()) {
      terminal.note("-D has no effect on this command.");
    }
  }

  /** Picocli takes a tenth of a second to read all the commands, and most calls need only one. */
  private static List<Class<?>> commandsFor(String[] arguments) {
    for (Class<?> command : COMMANDS) {
      if (arguments.length > 0
          && command != CompletionCommand.class
          && command.getAnnotation(Command.class).name().equals(arguments[0])) {
        return List.of(command);
      }
    }
    return COMMANDS;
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
