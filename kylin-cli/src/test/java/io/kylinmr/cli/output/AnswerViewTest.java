package io.kylinmr.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.api.QueryResponse;
import io.kylinmr.cli.client.Json;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnswerViewTest {
  @Test
  void anExactAnswerHasNoNotes() throws IOException {
    assertThat(notes("{'columnMetas': [{'label': 'A'}], 'unbuilt': [], 'pushDown': false}"))
        .isEmpty();
  }

  @Test
  void estimatesAndPushDownAreNoted() throws IOException {
    assertThat(
            notes(
                "{'approximate': true, 'columnMetas': [{'label': 'A'}, {'label': 'B', 'approximate': true}]}"))
        .containsExactly("Approximate: B.");
    assertThat(notes("{'approximate': true, 'columnMetas': [{'label': 'A'}]}"))
        .containsExactly("Approximate: an estimate chose or ordered the rows.");
    assertThat(notes("{'pushDown': true}"))
        .containsExactly("Answered by Hive, because no cube could.");
  }

  @Test
  void manyGapsTakeOneLineForEachCube() throws IOException {
    String gaps = "{'cube': 'c', 'range': 'r'},".repeat(5) + "{'cube': 'd', 'range': 's'}";
    assertThat(notes("{'unbuilt': [" + gaps + "]}"))
        .containsExactly(
            "Not built in c, so not counted: r; r; r; and 2 more.",
            "Not built in d, so not counted: s.");
  }

  private static List<String> notes(String answer) throws IOException {
    return AnswerView.notes(
        Json.as(new ObjectMapper().readTree(answer.replace('\'', '"')), QueryResponse.class));
  }
}
