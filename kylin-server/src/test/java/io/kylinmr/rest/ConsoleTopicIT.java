package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import io.kylinmr.server.kafka.SharedBroker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Adds a topic of a real broker on the Data page. */
@ExtendWith(SharedBroker.Resolver.class)
class ConsoleTopicIT extends ConsoleFixture {
  ConsoleTopicIT() {
    super("topics");
  }

  @Test
  void aMistakeKeepsWhatWasTypedAndATypeCanBeChanged(SharedBroker shared) throws Exception {
    shared
        .broker()
        .createTopic("page-views", 1)
        .send(0, "{\"at\": \"2024-01-02T03:04:05\", \"user\": {\"id\": 7}}");
    open("tables");
    user.press("Add a Kafka topic");
    user.type("Brokers", shared.broker().address());
    user.type("Topic", "page-views");
    user.type("Time field", "time");
    user.press("Read messages");
    assertThat(user.dialog()).containsText("Choose one of: AT");

    user.type("Time field", "at");
    user.press("Read messages");
    assertThat(user.field("Type of USER_ID")).hasValue("bigint");
    user.type("Type of USER_ID", "double");
    user.screenshot("topic-columns");
    user.confirm("Add table");

    assertThat(user.main().locator("h1")).hasText("DEFAULT.PAGE_VIEWS");
    assertThat(user.main()).containsText("7.0");
    assertThat(user.main()).containsText("2024-01-02 03:04:00");
    user.screenshot("topic-table");
  }
}
