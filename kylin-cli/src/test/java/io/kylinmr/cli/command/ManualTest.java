package io.kylinmr.cli.command;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.kylinmr.cli.client.LocalServer;
import io.kylinmr.cli.output.Terminal;
import io.kylinmr.cli.shell.Input;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Keeps the help, docs/commands.md and every call in the manual in step with the commands. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("kylin.test.root"));

  /** The reference describes these once, for all the commands that have them. */
  private static final Set<String> COMMON = Set.of("--help", "--format", "--no-wait", "--priority");

  private static final Pattern OPTION = Pattern.compile("--[a-zA-Z-]+");
  private static final Pattern CALL =
      Pattern.compile("(?m)^ *(?:\\w+=\\S+ |bin/cluster\\.sh exec )?(?:bin/)?kylin\\.sh (.*)");
  private static final Pattern WORD = Pattern.compile("'[^']*'|\"[^\"]*(\"|$)|\\S+");

  static Stream<Named<CommandLine>> commands() {
    return withSubcommands(root())
        .map(line -> Named.of(line.getCommandSpec().qualifiedName(), line));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void theHelpHasAnExampleThatParses(CommandLine command) {
    String help = command.getUsageMessage();

    assertThat(help).containsPattern("Example:\n  (kylin.sh .*)?" + command.getCommandName());
    assertCallsParse(
        String.join("\n", command.getCommandSpec().usageMessage().footer()).replace("%n", "\n"),
        "its help");
  }

  @Test
  void theReferenceHasEveryCommandWithExactlyItsOptions() throws IOException {
    List<String> reference = Files.readAllLines(ROOT.resolve("docs/commands.md"));

    SoftAssertions softly = new SoftAssertions();
    for (CommandLine command : root().getSubcommands().values()) {
      String name = command.getCommandName();
      List<String> synopses =
          reference.stream()
              .filter(line -> line.matches("\\| `" + Pattern.quote(name) + "[ `].*"))
              .map(line -> line.split("(?<!\\\\)\\|")[1])
              .toList();
      Set<String> options =
          withSubcommands(command)
              .flatMap(line -> line.getCommandSpec().options().stream())
              .filter(option -> !option.hidden())
              .map(OptionSpec::longestName)
              .filter(option -> option.startsWith("--") && !COMMON.contains(option))
              .collect(toSet());

      softly.assertThat(synopses).as(name).isNotEmpty();
      softly
          .assertThat(
              OPTION
                  .matcher(String.join(" ", synopses))
                  .results()
                  .map(MatchResult::group)
                  .collect(toSet()))
          .as(name)
          .isEqualTo(options);
    }
    softly.assertAll();
    assertThat(String.join("\n", reference)).contains(COMMON);
  }

  @Test
  void theReferenceHasNoOtherCommand() throws IOException {
    String table =
        Files.readString(ROOT.resolve("docs/commands.md")).replaceFirst("(?s)\n## .*", "");

    assertThat(
            Pattern.compile("(?m)^\\| `([\\w-]+)")
                .matcher(table)
                .results()
                .map(row -> row.group(1)))
        .isNotEmpty()
        .isSubsetOf(root().getSubcommands().keySet());
  }

  @Test
  void everyCallInTheManualParses() throws IOException {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      for (Path page :
          Stream.concat(docs, Stream.of("README.md", "examples/README.md").map(ROOT::resolve))
              .toList()) {
        if (page.toString().endsWith(".md")) {
          assertCallsParse(Files.readString(page), page.toString());
        }
      }
    }
  }

  private static void assertCallsParse(String text, String place) {
    for (MatchResult call : CALL.matcher(text).results().toList()) {
      String[] words =
          WORD.matcher(call.group(1))
              .results()
              .map(MatchResult::group)
              .takeWhile(word -> !word.matches("[#<>|&\\\\].*"))
              .toArray(String[]::new);
      if (!call.group(1).contains("COMMAND")) {
        assertThatCode(() -> root().parseArgs(words))
            .as("%s in %s", call.group(), place)
            .doesNotThrowAnyException();
      }
    }
  }

  private static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(ManualTest::withSubcommands));
  }

  private static CommandLine root() {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    return new KylinCommand(
            new LocalServer(ROOT, ROOT),
            new Input(InputStream.nullInputStream(), false),
            new Terminal(nowhere, nowhere, false))
        .parser();
  }
}
