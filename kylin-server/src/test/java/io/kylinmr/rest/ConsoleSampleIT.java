package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.GROUP;
import static com.microsoft.playwright.options.AriaRole.RADIO;
import static com.microsoft.playwright.options.AriaRole.RADIOGROUP;
import static com.microsoft.playwright.options.AriaRole.REGION;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A newcomer's way through the sample. The README's pictures are its designer and query. */
class ConsoleSampleIT extends ConsoleFixture {
  ConsoleSampleIT() {
    super("beside_the_sample");
  }

  @Test
  void theSampleIsBuiltChartedAndGetsASecondCube() {
    user.visit("Projects");
    user.press("Build the sample");
    assertThat(user.control("Run a query")).isVisible();
    user.screenshot("job");
    user.press("sample_sales");
    assertThat(user.main()).containsText("Compared with the source at");
    assertThat(user.main()).containsText("the cube has no lengths under");
    user.screenshot("cube");

    user.press("sales_model");
    assertThat(user.find(REGION, "Star")).containsText("inner on REGIONID");
    user.screenshot("model");
    user.press("New cube");
    user.type("Name", "regional_sales");
    for (String column :
        List.of(
            "DW_SALES.DATE1",
            "DW_SALES.REGIONID",
            "DW_SALES.CHANNEL",
            "DIM_REGION.CONTINENT",
            "DIM_REGION.COUNTRY",
            "DIM_REGION.REGIONNAME")) {
      Visitor.find(user.find(RADIOGROUP, column), RADIO, "Normal").check();
    }
    assertThat(user.figure("Cuboids")).hasText("63");
    assertThat(user.figure("Estimated size")).containsText("B");
    user.press("Ask for advice");
    assertThat(user.find(GROUP, "Derived")).containsText("fewer");
    user.screenshot("designer");
    user.press("Save cube");
    assertThat(user.main()).containsText("No segments yet");

    user.query(
        """
        select continent, channel, sum(price) as revenue
        from dw_sales join dim_region using (regionid)
        where date1 < date '2024-02-01'
        group by continent, channel""");
    user.find(RADIO, "Bars").check();
    assertThat(user.main().locator("kylin-chart")).containsText("Europe");
    assertThat(user.find(GROUP, "Split by").locator(".chip")).hasText("CHANNEL");
    assertThat(user.page.locator(".told")).hasCount(0);
    user.screenshot("query");
    assertThat(user.takeErrors()).isEmpty();
  }
}
