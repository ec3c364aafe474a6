package io.kylinmr.rest;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.settings.PassThroughSettings;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes the references of settings and REST calls from the code, and holds the files to that. */
class ReferenceTest {
  private static final Pattern SETTING = Pattern.compile("#(kylin\\.[^=]+)=(.*)");

  @Test
  void theRestReferenceHasEveryRoute(@TempDir Path data) throws IOException {
    StringBuilder page =
        new StringBuilder(
            """
        # REST calls

        This page is generated from the routes. Every path is under `/kylin/api`. [Connecting tools](../connect.md#rest) says how to call them,
        and [the answers' fields](../dev/rules/rest.md) are described apart.
        """);
    Map<String, List<Endpoint>> byResource;
    try (TestServer server = new TestServer(data, Map.of())) {
      byResource =
          server.operations().stream()
              .sorted(comparing(Endpoint::path).thenComparing(route -> route.method().name()))
              .collect(
                  groupingBy(
                      route -> route.path().replaceFirst("/([^/]*).*", "$1"),
                      TreeMap::new,
                      toList()));
    }
    byResource.forEach(
        (resource, routes) -> {
          page.append(
              "\n## %s\n\n| Call | Does | For | Takes |\n|---|---|---|---|\n".formatted(resource));
          routes.forEach(
              route ->
                  page.append(
                      row("`" + route + "`", route.summary(), whoMayCall(route), inputsOf(route))));
        });
    assertIsWritten("rest.md", page);
  }

  @Test
  void theSettingsReferenceHasEverySetting() throws IOException {
    StringBuilder page =
        new StringBuilder(
            """
        # Settings

        This page is generated from the settings and their comments in [kylin.properties](../../conf/kylin.properties).
        [Installing and running](../install.md#settings) says where to set them. Keys that share a comment follow each other.
        """);
    String section = "";
    List<String> comment = new ArrayList<>();
    for (String line : Files.readAllLines(TestServer.ROOT.resolve("conf/kylin.properties"))) {
      Matcher key = SETTING.matcher(line);
      if (line.startsWith("## ")) {
        section =
            "\n%s\n\n| Key | Default | Value | Per cube | Meaning |\n|---|---|---|---|---|\n"
                .formatted(line);
        comment.clear();
      } else if (key.matches()) {
        Setting<?> setting = Kylin.SETTINGS.find(key.group(1)).orElseThrow();
        setting.keys().stream().skip(1).forEach(old -> comment.add("Also named `" + old + "`."));
        page.append(section)
            .append(
                row(
                    code(setting.key()),
                    code(key.group(2)),
                    setting.expected(),
                    setting.overridable() ? "Yes" : "",
                    String.join(" ", comment)));
        section = "";
        comment.clear();
      } else if (line.startsWith("# ")) {
        comment.add(line.substring(2));
      }
    }
    page.append(
        "\n## What a cube may hand on\n\nThe server hands any key after these prefixes to that library. A project, a cube or a job may set only those listed.\n");
    for (PassThroughSettings library : Kylin.SETTINGS.handedOn()) {
      page.append("\n### %s\n".formatted(code(library.prefixes().get(0))));
      if (!library.perCube().isEmpty()) {
        page.append("\n| Key | Value |\n|---|---|\n");
        new TreeMap<>(library.perCube())
            .forEach((name, form) -> page.append(row(code(name), form.description())));
      }
    }
    assertIsWritten("settings.md", page);
  }

  private static String whoMayCall(Endpoint route) {
    return route.access() instanceof Access.InProject rule
        ? "the role " + rule.role().label()
        : OpenApi.whoMayCall(route.access());
  }

  private static String inputsOf(Endpoint route) {
    List<String> inputs = new ArrayList<>();
    route
        .queryParameters()
        .forEach(each -> inputs.add("`?%s`: %s".formatted(each.name(), each.description())));
    if (route.body() != null) {
      inputs.add(
          "A body with "
              + Stream.of(route.body().getRecordComponents())
                  .map(field -> code(field.getName()))
                  .collect(joining(", ")));
    }
    return String.join("<br>", inputs);
  }

  private static String code(String text) {
    return text.isEmpty() ? "" : "`" + text + "`";
  }

  private static String row(String... cells) {
    return Stream.of(cells)
        .map(cell -> cell.replace("|", "\\|"))
        .collect(joining(" | ", "| ", " |\n"));
  }

  private static void assertIsWritten(String name, StringBuilder page) throws IOException {
    Path file = TestServer.ROOT.resolve("docs/reference/" + name);
    if (Boolean.getBoolean("kylin.test.write")) {
      Files.writeString(file, page);
    }
    assertThat(file).as("Run this test with -Dkylin.test.write=true").hasContent(page.toString());
  }
}
