package io.kylinmr.service.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SampleDataTest {
  @TempDir Path dir;

  @Test
  void everyRunWritesTheSameFilesWithTheDefinedColumns() throws IOException {
    Path tables = Path.of(System.getProperty("kylin.test.root"), "examples", "table");
    SampleData.write(dir.resolve("again"));
    assertThat(SampleData.write(dir))
        .hasSize(3)
        .allSatisfy(
            file -> {
              String name = file.getFileName().toString();
              assertThat(file).hasSameBinaryContentAs(dir.resolve("again").resolve(name));
              JsonNode table =
                  new ObjectMapper()
                      .readTree(tables.resolve(name.replace(".csv", ".json")).toFile());
              assertThat(Files.readAllLines(file).get(0))
                  .isEqualToIgnoringCase(
                      String.join(",", table.get("columns").findValuesAsText("name")));
            });
  }

  @Test
  void salesFillTheRangeAndSomeLackAProduct() throws IOException {
    SampleData.write(dir);
    List<String[]> sales =
        Files.readAllLines(dir.resolve("KYLIN_SAMPLE.DW_SALES.csv")).stream()
            .skip(1)
            .map(line -> line.split(","))
            .toList();
    assertThat(sales).hasSize(20_000).anyMatch(sale -> sale[3].equals("\\N"));
    assertThat(sales.stream().map(sale -> LocalDate.parse(sale[1])).distinct())
        .containsExactlyElementsOf(SampleData.START.datesUntil(SampleData.END).toList());
  }
}
