package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.assertions.PlaywrightAssertions;
import io.kylinmr.server.database.Databases;
import io.kylinmr.service.security.Role;
import io.kylinmr.trial.database.TrialDatabase;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The way from a database's table to its rows in the console. */
class ConsoleDatabaseIT extends ConsoleFixture {
  ConsoleDatabaseIT() {
    super("from_database", Databases.of(TrialDatabase.Kind.POSTGRES).settings());
  }

  @Test
  void anAdminLoadsATableAndSeesItsRowsWhichNoProjectsAdminMayLoad() throws Exception {
    Databases.of(TrialDatabase.Kind.POSTGRES)
        .execute("CREATE TABLE towns AS SELECT 'Tromsø' town, ARRAY[1] wards");
    server.addUser("ann", project, Role.ADMIN);
    server.call("ann", "GET /tables/hive?source=jdbc", Map.of()).refused(403);
    server
        .call("ann", "POST /tables/SHOP.TOWNS/" + project + "?source=jdbc", Map.of())
        .refused(403);

    open("tables");
    user.press("Browse database");
    user.field("Schema").selectOption("SHOP");
    user.field("SHOP.TOWNS").check();
    user.press("Load tables");
    PlaywrightAssertions.assertThat(user.page.locator("body"))
        .containsText("WARDS of SHOP.TOWNS is left out");
    open("tables/SHOP.TOWNS");
    user.press("Reload from the database");
    user.confirm("Replace");

    PlaywrightAssertions.assertThat(user.page.locator("body"))
        .containsText("Loaded 1 table from the database");
    PlaywrightAssertions.assertThat(user.main()).containsText("Tromsø");
    assertThat(user.takeErrors()).isEmpty();
  }
}
