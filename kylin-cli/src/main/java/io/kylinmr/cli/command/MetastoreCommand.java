package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.ApplyView;
import io.kylinmr.cli.output.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "metastore",
    description =
        "Save or load all definitions, without cubes' data, as Kylin's metastore.sh does.",
    footer = {
      "%nbin/metastore.sh is the same. To save cubes' data too, see: kylin.sh backup --help",
      Subcommand.EXAMPLE + "metastore backup%n  kylin.sh metastore restore meta_2024_01_31_02_00_00"
    })
final class MetastoreCommand extends Subcommand {
  private static final DateTimeFormatter NAME =
      DateTimeFormatter.ofPattern("'meta_'uuuu_MM_dd_HH_mm_ss", Locale.ROOT);
  private static final String USAGE =
      "Use `metastore.sh backup [PREFIX]` or `metastore.sh restore DIR [PREFIX]`.";
  private static final String EXPORT = "`kylin.sh export PROJECT DIR` writes definitions as files.";
  private static final Map<String, String> INSTEAD =
      Map.of(
          "fetch", EXPORT,
          "cat", EXPORT,
          "list", "`kylin.sh cubes`, `tables PROJECT`, `segments CUBE` and `jobs` list things.",
          "remove", "`kylin.sh drop CUBE` removes a cube, and the REST API any other definition.",
          "reset",
              "To start afresh, set KYLIN_DATA to a new folder, and on a cluster also kylin.metadata.url to a new name.",
          "refresh-cube-signature",
              "Cubes have no signatures: `kylin.sh apply` checks each change.",
          "clean", "`kylin.sh cleanup` lists what is unused, and deletes it with --delete.");

  @Parameters(paramLabel = "ACTION", description = "backup [PREFIX], or restore DIR [PREFIX].")
  List<String> words = new ArrayList<>();

  /** Kylin's other actions have options, which must not hide the advice on what to use instead. */
  @CommandLine.Unmatched List<String> options = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    String action = word(0);
    if (INSTEAD.containsKey(action)) {
      throw CommandException.mistake(
          "Kylin MR has no `metastore.sh %s`. %s".formatted(action, INSTEAD.get(action)));
    }
    if (options.isEmpty() && action.equals("backup") && words.size() <= 2) {
      backUp(word(1));
      return 0;
    }
    if (options.isEmpty() && action.equals("restore") && !word(1).isEmpty() && words.size() <= 3) {
      return restore(Path.of(word(1)), word(2));
    }
    throw CommandException.mistake(USAGE);
  }

  private String word(int index) {
    return index < words.size() ? words.get(index) : "";
  }

  private void backUp(String prefix) throws IOException, InterruptedException {
    Map<String, String> files;
    try (Session session = kylin().connect(Purpose.REQUEST)) {
      files = MetaBackup.filesOf(session.rest());
    }
    files.keySet().removeIf(path -> !MetaBackup.matches(path, prefix));
    if (files.isEmpty()) {
      throw nothingUnder("this installation", prefix);
    }
    String home = System.getenv().getOrDefault("KYLIN_HOME", "");
    boolean inHome = !home.isEmpty() && Files.isWritable(Path.of(home));
    Path backups =
        Files.createDirectories(
            (inHome ? Path.of(home) : kylin().server().data()).resolve("meta_backups"));
    // Only its owner can read it, and it gets its name once it is whole.
    Path draft = Files.createTempDirectory(backups, ".unfinished");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path target = draft.resolve(file.getKey());
      Files.createDirectories(target.resolveSibling(""));
      Files.writeString(
          target, file.getValue(), StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
    }
    LocalDateTime time = LocalDateTime.now(ZoneId.systemDefault());
    while (Files.exists(backups.resolve(NAME.format(time)))) {
      time = time.plusSeconds(1);
    }
    Path backup = Files.move(draft, backups.resolve(NAME.format(time)));
    terminal().result(backup.toAbsolutePath().toString());
    terminal().aside("That has definitions alone. `kylin.sh backup DIR` also saves cubes' data.");
  }

  private int restore(Path backup, String prefix) throws IOException, InterruptedException {
    if (Files.exists(backup.resolve("manifest.json"))) {
      throw CommandException.mistake(
          "%s is a full backup. Use `kylin.sh restore` on it.".formatted(backup));
    }
    Path folder = backup.toRealPath();
    if (MetaBackup.DEFINITIONS.stream().map(folder::resolve).noneMatch(Files::isDirectory)) {
      throw nothingUnder(backup.toString(), prefix);
    }
    try (Session session = kylin().connect(Purpose.REQUEST)) {
      JsonNode result = MetaBackup.apply(session.rest(), folder, prefix, null, false);
      ApplyView.print(terminal(), Format.TABLE, result);
      return MetaBackup.exitCodeOf(result);
    }
  }

  private static CommandException nothingUnder(String place, String prefix) {
    return CommandException.mistake(
        "There are no definitions in %s%s. They belong in /%s."
            .formatted(
                place,
                prefix.isEmpty() ? "" : " under " + prefix,
                String.join(", /", MetaBackup.DEFINITIONS)));
  }
}
