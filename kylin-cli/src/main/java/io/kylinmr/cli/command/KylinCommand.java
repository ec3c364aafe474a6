package io.kylinmr.cli.command;

import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.LocalServer;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.Terminal;
import io.kylinmr.cli.shell.Input;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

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

  /** Returns the exit code. */
  public int execute(String... arguments) {
    StringWriter usage = new StringWriter();
    CommandLine line =
        new CommandLine(this)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setUsageHelpWidth(HELP_WIDTH)
            .setOut(new PrintWriter(usage, true))
            .setParameterExceptionHandler((mistake, unused) -> reportMistake(mistake))
            .setExecutionExceptionHandler((failure, command, parsed) -> reportFailure(failure));
    if (arguments.length == 0) {
      terminal.note(line.getUsageMessage().stripTrailing());
      return CommandException.MISTAKE;
    }
    int exitCode = line.execute(withToolAsCommand(arguments, line.getSubcommands().keySet()));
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

  private int reportMistake(ParameterException mistake) {
    terminal.note(String.valueOf(mistake.getMessage()));
    if (mistake instanceof UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      terminal.note("Did you mean '%s'?".formatted(unmatched.getSuggestions().get(0)));
    }
    terminal.note(
        "See: %s --help".formatted(mistake.getCommandLine().getCommandSpec().qualifiedName()));
    return CommandException.MISTAKE;
  }

  private int reportFailure(Exception failure) throws Exception {
    Exception cause =
        failure instanceof UncheckedIOException unchecked && unchecked.getCause() != null
            ? unchecked.getCause()
            : failure;
    if (cause instanceof CommandException refusal) {
      terminal.note(String.valueOf(refusal.getMessage()));
      return refusal.exitCode();
    }
    if (cause instanceof Rest.NoAnswerException) {
      terminal.note(
          cause.getMessage()
              + " Any job of its goes on at the next start. Its log is "
              + server.data().resolve("logs/kylin.log"));
      return CommandException.FAILURE;
    }
    if (cause instanceof FileSystemException file) {
      terminal.note("Cannot use %s: %s.".formatted(file.getFile(), reasonOf(file)));
      return CommandException.MISTAKE;
    }
    if (cause instanceof IOException) {
      terminal.note(cause.toString());
      return CommandException.FAILURE;
    }
    throw failure;
  }

  private static String reasonOf(FileSystemException failure) {
    if (failure instanceof NoSuchFileException) {
      return "there is no such file or folder";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    return Objects.requireNonNullElse(failure.getReason(), "a folder is needed there");
  }
}
