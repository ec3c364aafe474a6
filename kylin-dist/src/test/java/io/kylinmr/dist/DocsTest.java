package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's links lead somewhere, and the settings that it names exist. */
class DocsTest {
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
  private static final Pattern KEY = Pattern.compile("(?<![\\w./-])kylin\\.[a-z]+\\.[\\w.-]*\\w");

  /** They look like settings, but are a file's name, a property of the tests, and a host's name. */
  private static final Pattern NO_SETTING =
      Pattern.compile("kylin\\.(properties|test|example)\\..*");

  static Stream<Path> pages() {
    return Stream.concat(
            Stream.of("README.md", "CHANGELOG.md", "examples/README.md"),
            Stream.of("docs/", "docs/reference/", "docs/dev/", "docs/dev/rules/")
                .flatMap(
                    folder ->
                        Stream.of(Shell.ROOT.resolve(folder).toFile().list())
                            .map(name -> folder + name)))
        .filter(name -> name.endsWith(".md"))
        .map(Shell.ROOT::resolve);
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadToFilesAndHeadings(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      if (!Files.exists(target)
          || (link.group(2) != null && !anchorsOf(target).contains(link.group(2)))) {
        broken.add(link.group());
      }
    }
    assertThat(broken).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void settingsExist(Path page) throws IOException {
    assertThat(KEY.matcher(Files.readString(page)).results().map(MatchResult::group))
        .filteredOn(key -> !NO_SETTING.matcher(key).matches() && !Kylin.SETTINGS.has(key))
        .filteredOn(
            prefix -> Kylin.SETTINGS.keys().stream().noneMatch(key -> key.startsWith(prefix + ".")))
        .isEmpty();
  }

  @Test
  void theReadmeLeadsToEveryPage() throws IOException {
    assertThat(Shell.ROOT.resolve("README.md"))
        .content()
        .contains(
            pages()
                .skip(1)
                .filter(page -> !page.getParent().endsWith("rules"))
                .map(page -> "(" + Shell.ROOT.relativize(page) + ")")
                .toArray(String[]::new));
  }

  @Test
  void theUsersPagesStayShort() throws IOException {
    long words = 0;
    for (Path page : pages().filter(page -> page.getParent().endsWith("docs")).toList()) {
      words += Pattern.compile("\\S+").matcher(Files.readString(page)).results().count();
    }
    assertThat(words).isLessThanOrEqualTo(20_000);
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.matches("#+ .*"))
        .map(
            line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
