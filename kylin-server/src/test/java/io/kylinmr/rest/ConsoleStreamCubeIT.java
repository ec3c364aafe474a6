package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.server.kafka.SharedBroker;
import io.kylinmr.trial.broker.TrialTopic;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The pages of a cube whose segments go by offsets, on a real broker. */
@ExtendWith(SharedBroker.Resolver.class)
class ConsoleStreamCubeIT extends ConsoleFixture {
  ConsoleStreamCubeIT() {
    super("taps");
  }

  @Test
  void aStreamIsBuiltMendedAndMergedByItsOffsets(SharedBroker shared) throws Exception {
    TrialTopic topic = shared.broker().createTopic("taps", 1);
    String table =
        """
        {"name": "DB.TAPS", "kafka": {"brokers": "%s", "topic": "taps", "timestampField": "ts"},
         "columns": [{"name": "TS", "datatype": "timestamp"}, {"name": "MINUTE_START", "datatype": "timestamp"}, {"name": "N", "datatype": "int"}]}
        """
            .formatted(shared.broker().address());
    server
        .kylin
        .catalog()
        .apply(List.of(new DefinitionFile("table/DB.TAPS.json", table)), project, false);
    addModel(
        """
        {"name": "taps", "fact_table": "DB.TAPS", "partition_desc": {"partition_date_column": "MINUTE_START"}}
        """);
    addCube(
        """
        {"name": "taps", "model_name": "taps", "dimensions": ["MINUTE_START"], "measures": ["SUM(N)"],
         "override_kylin_properties": {"kylin.cube.is-automerge-enabled": "false", "kylin.source.stream.max-bad-percent": "50"}}
        """);
    open("cubes/taps");

    topic.send(List.of(tap("10:00"), "<b>oops", tap("10:01")));
    start("Build", "offsets [0, 3)", "Start build");
    assertThat(user.main()).containsText("1 message could not be read");
    for (String time : List.of("10:02", "10:03")) {
      topic.send(List.of(tap(time)));
      server.kylin.jobs().await(call("PUT /cubes/taps/build", Map.of()).path("uuid").asText());
    }
    assertThat(user.figure("Data up to")).containsText("2024-01-01 10:03");
    user.press("Build");
    assertThat(user.dialog()).containsText("no new messages");
    user.press("Back", "Ready: offsets [3, 4)", "Delete");
    user.confirm("Delete");
    user.screenshot("stream");

    start("Hole: offsets [3, 4)", "This starts 1 job:offsets [3, 4)", "Start build");
    user.press("Ready: offsets [0, 3)", "Ready: offsets [4, 5)");
    start("Merge", "That replaces 3 segments", "Start merge");
    user.press("Ready: offsets [0, 5)");
    start("Refresh", "That replaces 1 segment", "Start refresh");
    assertThat(user.figure("Source rows")).hasText("4");

    user.press("Bad messages");
    assertThat(user.main().locator("tbody td"))
        .containsText(new String[] {"0", "1", "not a JSON object", "<b>oops"});
    user.screenshot("bad-messages");
    assertThat(user.takeErrors()).isEmpty();
    assertThat(user.fitsTheWindow()).isTrue();
  }

  /** Starts a job by a dialog, waits on its page until it has finished, and comes back. */
  private void start(String control, String foretold, String confirmation) {
    user.press(control);
    assertThat(user.dialog()).containsText(foretold);
    user.confirm(confirmation);
    assertThat(user.control("Run a query")).isVisible();
    user.press("taps");
  }

  private static String tap(String time) {
    return "{\"ts\": \"2024-01-01T%s:00Z\", \"n\": 1}".formatted(time);
  }
}
