package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The query page, in a browser. */
class ConsoleQueryIT extends ConsoleFixture {
  ConsoleQueryIT() {
    super("asking");
  }

  @BeforeAll
  void buildACube() throws Exception {
    upload("tills", "SOLD,AMOUNT\n2024-01-01,10\n2024-01-02,32\n");
    addModel(
        """
        {"name": "tills", "fact_table": "DEFAULT.TILLS",
         "partition_desc": {"partition_date_column": "TILLS.SOLD"}}""");
    addCube(
        """
        {"name": "tills", "model_name": "tills", "dimensions": ["SOLD"], "measures": ["SUM(AMOUNT)"]}""");
    assertThat(build("tills", "2024-01-01", "2024-01-03").failure()).isNull();
  }

  @Test
  void aTypedQueryIsAnswered() {
    open("query");
    user.query("select sum(amount) as \"a 'b'\" from tills where sold in (date '2024-01-02')");
    assertThat(user.cells()).hasText(new String[] {"32"});
    assertThat(user.control("a 'b'")).isVisible();
    assertThat(user.takeErrors()).isEmpty();
  }
}
