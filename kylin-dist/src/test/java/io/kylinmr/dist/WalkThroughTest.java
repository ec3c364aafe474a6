package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The README's way from CSV files to answers, word for word, and then the tuning of that cube. */
@Timeout(600)
class WalkThroughTest {
  private static final Path SHOP = Shell.ROOT.resolve("examples/shop");

  @TempDir Path folder;
  private Shell shell;

  @AfterEach
  void stopServer() throws Exception {
    shell.run("stop");
  }

  @Test
  void fourCommandsLeadToAnswersThatAdviceDoesNotChange() throws Exception {
    shell = new Shell(folder.resolve("data"));
    shell.run("-Dkylin.server.port=0", "start");
    List<String> commands =
        Files.readString(Shell.ROOT.resolve("README.md"))
            .replaceFirst("(?s).*## From CSV files to answers.*?```sh\n(.*?)```.*", "$1")
            .lines()
            .toList();
    assertThat(commands).hasSize(4);
    String answers = "";
    for (String command : commands) {
      answers = asTyped(command);
    }
    assertThat(answers)
        .containsPattern("Austria +" + revenueOf("5"))
        .contains("ITEMS", "ORDER_COUNT", "BUYERS", "MEAN_AMOUNT");
    assertThat(shell.json("queries", "shop").findValuesAsText("rows_returned"))
        .containsExactly("4", "5", "2", "3", "3");

    JsonNode built = shell.json("segments", "orders").get(0);
    JsonNode estimate = shell.json("estimate", "orders");
    assertThat(estimate.path("source_bytes")).isEqualTo(built.path("input_records_size"));
    assertThat(estimate.path("rows")).isEqualTo(built.path("cells"));
    assertThat(estimate.path("size_bytes").asDouble() / built.path("size_bytes").asDouble())
        .isBetween(0.75, 1.25);

    long smaller = estimate.path("size_bytes").asLong() - 1;
    assertThat(shell.run("advise", "orders", "--budget", smaller, "--output", "better.json"))
        .contains("List the cuboids that fit");
    shell.run("apply", "better.json");
    shell.run("optimize", "orders");
    assertThat(shell.json("segments", "orders").get(0).path("cells"))
        .isNotEqualTo(built.path("cells"));
    assertThat(asTyped(commands.get(3))).isEqualTo(answers);
    shell.run("rollback", "orders");
    assertThat(shell.json("segments", "orders").get(0).path("uuid")).isEqualTo(built.path("uuid"));
  }

  private String asTyped(String command) throws Exception {
    Map<String, String> variables =
        Map.of(
            "ROOT",
            Shell.ROOT.toString(),
            "KYLIN_DATA",
            shell.data().toString(),
            "JAVA_HOME",
            System.getProperty("java.home"));
    return shell.cron("cd \"$ROOT\" && " + command, variables).exits(0).out();
  }

  private static BigDecimal revenueOf(String customer) throws IOException {
    return Files.readAllLines(SHOP.resolve("orders.csv")).stream()
        .map(line -> line.split(",", -1))
        .filter(fields -> fields[2].equals(customer))
        .map(fields -> new BigDecimal(fields[5]))
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
