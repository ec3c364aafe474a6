package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.kylinmr.rest.LiveCube.sale;

import io.kylinmr.server.kafka.SharedBroker;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedBroker.Resolver.class)
class ConsoleStreamIT extends ConsoleFixture {
  ConsoleStreamIT() {
    super(LiveCube.PROJECT);
  }

  @Test
  void aCubesPageStartsShowsAndStopsItsStream(SharedBroker shared) throws Exception {
    LiveCube cube =
        new LiveCube(server, shared.broker(), shared.broker().createTopic("shown_live", 1), "")
            .define("", "", "");
    cube.send(List.of(sale(1, 1, "ann", 5)));
    open("cubes/shown_live");

    user.press("Start stream");
    assertThat(user.figure("State")).containsText("Live");
    cube.send(List.of(sale(2, 1, "bob", 7), "<b>no JSON"));
    assertThat(user.figure("Messages in memory")).containsText("2");
    assertThat(user.figure("Lag")).containsText("0 offsets");
    assertThat(user.main()).containsText("<b>no JSON");
    user.screenshot("stream");

    user.press("Stop stream");
    assertThat(user.main()).containsText("New messages reach answers only by a build.");
  }
}
