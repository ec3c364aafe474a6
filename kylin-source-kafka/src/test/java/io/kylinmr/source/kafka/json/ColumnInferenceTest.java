package io.kylinmr.source.kafka.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.table.MessageFormat;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.spi.source.Topics;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnInferenceTest {
  private static Topics.Inferred infer(String... messages) {
    MessageFormat format = new MessageFormat("ts", "", TimeUnit.MILLISECONDS, "_", false, Map.of());
    ColumnInference inference =
        new ColumnInference(new Topic("t", List.of(), 1, 1, format), ZoneOffset.UTC);
    for (String message : messages) {
      byte[] bytes = message.replace('\'', '"').getBytes(UTF_8);
      inference.add(bytes, 0, bytes.length);
    }
    return inference.result();
  }

  @ParameterizedTest(name = "{0} and {1} are {2}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          1; null; bigint
          1; 2.5; decimal(18,4)
          1; 2.0; decimal(18,4)
          0.123456; 123456789012; decimal(38,6)
          12345678901234567890; 1; decimal(38,0)
          0.30000000000000004; 1; double
          '007'; '1'; varchar(256)
          1; '2'; bigint
          '12.50'; 3; decimal(18,4)
          '007'; 1; varchar(256)
          '1'; '2'; varchar(256)
          1; 'x'; varchar(256)
          true; false; boolean
          '2024-01-02'; ''; date
          '2024-01-02'; '2024-01-02T03:04:05Z'; timestamp
          null; null; varchar(256)
          """)
  void aTypeHoldsAllTheValues(String one, String other, String type) {
    Topics.Inferred found = infer("{'v': " + one + ", 'ts': 1}", "{'V': " + other + "}");

    assertThat(found.columns().get(0).type()).hasToString(type);
  }

  @Test
  void everyFieldGetsAPlainNameThatReadsItAlone() {
    Topics.Inferred found =
        infer(
            "{'ts': 1700000000, 'a': {'b': 1}, 'a_b': 2, 'x.y': 3, 'day_start': 4, 'tags': []}",
            "oops");

    assertThat(found.columns())
        .extracting(column -> column.name())
        .startsWith("TS", "A_B_2", "A_B", "X_Y", "DAY_START_2", "MINUTE_START")
        .endsWith("YEAR_START");
    assertThat(found.paths())
        .isEqualTo(Map.of("A_B_2", "a|b", "X_Y", "x.y|", "DAY_START_2", "day_start|"));
    assertThat(found.timeUnit()).isEqualTo(TimeUnit.SECONDS);
    assertThat(String.join(" ", found.notes())).contains("Another 1", "seconds", "such as: tags");
  }

  @Test
  void theTimesUnitIsThatOfMostMessages() {
    String seconds = "{'ts': 1700000000}";
    String millis = "{'ts': 1700000000000}";
    String unset = "{'ts': 0}";

    assertThat(infer(seconds, millis, seconds).timeUnit()).isEqualTo(TimeUnit.SECONDS);
    assertThat(infer(unset, unset, unset, millis, millis, "{'ts': 1700000000000000}").timeUnit())
        .isEqualTo(TimeUnit.MILLISECONDS);
  }

  @Test
  void aFieldThatAFewValuesMakeTextIsNoted() {
    Topics.Inferred found =
        infer(
            "{'ts': 1, 'price': 'N/A', 'day': '2024-01-02', 'page': 404, 'zip': '1', 'n': 1}",
            "{'ts': 1, 'price': 2.5, 'day': 'soon', 'page': '/a', 'zip': '2', 'n': 2}",
            "{'ts': 1, 'price': '3', 'day': '2024-01-03', 'page': '/b', 'zip': 'SW1', 'n': 3}");

    assertThat(found.notes())
        .filteredOn(note -> note.contains("is text"))
        .satisfiesExactly(
            note -> assertThat(note).contains("PRICE", "1 of its 3", "'N/A'", "are numbers"),
            note -> assertThat(note).contains("DAY", "1 of its 3", "'soon'", "are times"));
  }

  @Test
  void fieldsThatDifferOnlyInCaseAreNoted() {
    assertThat(infer("\uFEFF{'ts': 1, 'p': 1, 'P': 2}").notes())
        .anyMatch(note -> note.contains("such as P, differ"));
  }

  @Test
  void aTopicWithoutTimesIsRefused() {
    assertThatThrownBy(() -> infer()).hasMessageContaining("has no messages");
    assertThatThrownBy(() -> infer("a,b")).hasMessageContaining("has no JSON objects");
    assertThatThrownBy(() -> infer("{'time': 1}")).hasMessageContaining("Choose one of: TIME");
    assertThatThrownBy(() -> infer("{'ts': '3 May'}")).hasMessageContaining("such as '3 May'");
    assertThatThrownBy(() -> infer("{'ts': 20240229}")).hasMessageContaining("give their pattern");
    assertThatThrownBy(() -> infer("{'ts': '20240229131500'}")).hasMessageContaining("pattern");
  }
}
