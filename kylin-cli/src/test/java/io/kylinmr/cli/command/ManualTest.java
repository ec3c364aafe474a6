package io.kylinmr.cli.command;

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
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Keeps the help, its reference and every call in the manual in step with the commands. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("kylin.test.root"));

  private static final String REFERENCE_HEAD =
      """
      # Commands

      This page is generated from the commands' own help. [Installing and running](../install.md#commands) says what they have in common.
      """;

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
  void theReferenceIsTheHelpOfEveryCommand() throws IOException {
    StringBuilder page = new StringBuilder(REFERENCE_HEAD);
    withSubcommands(root())
        .forEach(
            command ->
                page.append(
                    "\n## %s\n\n```text\n%s```\n"
                        .formatted(
                            command.getCommandSpec().qualifiedName().replaceFirst("kylin.sh ", ""),
                            command
                                .getUsageMessage(CommandLine.Help.Ansi.OFF)
                                .replaceAll("(?m) +$", ""))));
    Path file = ROOT.resolve("docs/reference/commands.md");
    if (Boolean.getBoolean("kylin.test.write")) {
      Files.writeString(file, page);
    }
    assertThat(file).as("Run this test with -Dkylin.test.write=true").hasContent(page.toString());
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
