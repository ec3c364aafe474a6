package io.kylinmr.query.fuzz;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.Audience;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Answers;
import io.kylinmr.query.testing.TestRules;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Under random rules, random queries must give what DuckDB gives on a copy of the data from which
 * all that the rules hide has been deleted. Users take turns, so they meet in the plan cache.
 * {@code -Dkylin.fuzz.seeds=200} runs more models, from {@code -Dkylin.fuzz.first-seed}.
 */
class RulesFuzzTest {
  private static final int FIRST_SEED = Integer.getInteger("kylin.fuzz.first-seed", 0);
  private static final int SEEDS = Integer.getInteger("kylin.fuzz.seeds", 3);
  private static final int SHAPES_PER_SEED = 20;

  /** {@code sure} if the cubes have all that its rules need. */
  private record User(Audience audience, Warehouse copy, boolean sure) {}

  private final List<String> failures = new ArrayList<>();
  private final Multiset<String> outcomes = TreeMultiset.create();

  @Test
  void restrictedUsersGetDuckDbsAnswersOnTheirOwnData(@TempDir Path folder) throws Exception {
    long reused = 0;
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      try (Warehouse warehouse = new Warehouse(folder.resolve("seed-" + seed));
          Warehouse one = new Warehouse(folder.resolve("one"));
          Warehouse other = new Warehouse(folder.resolve("other"))) {
        World world = World.build(seed, seed % 2 == 1, warehouse);
        List<User> users =
            List.of(
                new User(Audience.READERS, warehouse, true),
                restricted(new Dice(seed, -1), world, new TestRules(warehouse), one, false),
                restricted(new Dice(seed, -2), world, new TestRules(warehouse), other, true));
        for (int query = 0; query < 2 * SHAPES_PER_SEED; query++) {
          for (User user : query % 2 == 0 ? users : users.subList(1, 3)) {
            outcomes.add(check(warehouse, user, world.query(query / 2, query % 2), seed));
          }
        }
        reused += warehouse.engine().plansReused();
      }
    }
    System.out.println(outcomes + ", plans reused: " + reused);
    failures.sort(Comparator.comparingInt(String::length));
    failures.forEach(System.out::println);
    assertThat(failures.stream().limit(5)).isEmpty();
    assertThat(outcomes.count("right, and changed by the rules"))
        .isGreaterThan(outcomes.size() / 15);
    assertThat(outcomes.count("names what is hidden")).isPositive();
    assertThat(reused).isPositive();
  }

  private static User restricted(
      Dice dice, World world, TestRules rules, Warehouse copy, boolean hides) throws Exception {
    Star star = world.star();
    Design cube = world.cubes().get(0);
    List<Field> dimensions =
        Stream.concat(cube.rowKey().stream(), cube.derived().stream()).toList();
    List<AccessRule> all = new ArrayList<>();
    boolean sure = true;
    copy.sql(star.script());
    for (Field field :
        dice.some(1, 2, dice.percent(85) ? dimensions : star.fields(SourceTable::attributes))) {
      String table = tableOf(star, field.alias());
      // Two that are on one column under two aliases would be alternatives too.
      if (all.stream().noneMatch(rule -> rule.columns().contains(field.column().name()))) {
        List<String> tests =
            dice.times(1, 2, () -> field.column().name() + " " + test(dice, field));
        for (String test : tests) {
          all.add(rules.rows(table, test));
        }
        copy.sql(
            "DELETE FROM %s WHERE (%s) IS NOT TRUE".formatted(table, String.join(" OR ", tests)));
        sure &=
            field.alias().equals(Star.FACT)
                && world.cubes().stream().allMatch(any -> any.rowKey().contains(field));
      }
    }
    deleteOrphans(star, all, copy);
    if (!hides) {
      return new User(Audience.under(all), copy, sure);
    }
    for (Field field :
        dice.some(1, 1, dice.percent(40) ? dimensions : star.fields(SourceTable::columns))) {
      all.add(rules.hide(tableOf(star, field.alias()), field.column().name()));
      copy.sql(
          "ALTER TABLE %s DROP COLUMN %s"
              .formatted(tableOf(star, field.alias()), field.column().name()));
    }
    if (!star.links().isEmpty() && dice.percent(15)) {
      String table = dice.pick(star.links()).table().name();
      all.add(rules.deny(table));
      copy.sql("DROP TABLE " + table);
    }
    return new User(Audience.under(all), copy, sure);
  }

  private static String test(Dice dice, Field field) {
    String one = Spelling.literal(dice.pick(field.column().samples()));
    String other = Spelling.literal(dice.pick(field.column().samples()));
    return dice.of(
        "<> " + one,
        "<> " + other,
        ">= " + one,
        "IN (%s, %s)".formatted(one, other),
        "IS NULL",
        "IS NOT NULL");
  }

  private static String tableOf(Star star, String alias) {
    return star.link(alias).map(Link::table).orElse(star.fact()).name();
  }

  /**
   * Deletes each row that finds no row in a restricted table, other than its own, that it joins.
   */
  private static void deleteOrphans(Star star, List<AccessRule> rules, Warehouse copy)
      throws SQLException {
    Set<String> restricted = new HashSet<>();
    rules.forEach(rule -> restricted.add(rule.table().name()));
    for (int round = 0; round < star.links().size(); round++) {
      for (Link link : star.links()) {
        if (restricted.contains(link.table().name())) {
          String parent = tableOf(star, link.parent());
          restricted.add(parent);
          String on =
              IntStream.range(0, link.primaryKey().size())
                  .mapToObj(
                      i ->
                          "T.%s = P.%s"
                              .formatted(
                                  link.primaryKey().get(i).column().name(),
                                  link.foreignKey().get(i).column().name()))
                  .collect(joining(" AND "));
          copy.sql(
              "DELETE FROM %s P WHERE NOT EXISTS (FROM %s T WHERE %s)"
                  .formatted(parent, link.table().name(), on));
        }
      }
    }
  }

  private String check(Warehouse warehouse, User user, Draft.Query query, int seed)
      throws Exception {
    List<List<Object>> whole;
    List<List<Object>> expected = null;
    try {
      whole = warehouse.duckDb().rows(query.duckDbSql());
    } catch (SQLException e) {
      return "no answer in DuckDB";
    }
    try {
      expected = user.copy().duckDb().rows(query.duckDbSql());
    } catch (SQLException e) {
      if (!e.getMessage().matches("(?s).*(Binder|Catalog) Error.*")) {
        return "no answer in DuckDB";
      }
    }
    String fault;
    try {
      QueryResult result =
          warehouse
              .engine()
              .execute(
                  new QueryRequest(
                      Warehouse.PROJECT,
                      user.audience(),
                      query.sql(),
                      query.parameters(),
                      0,
                      0,
                      0,
                      Map.of(),
                      true));
      fault =
          expected == null
              ? "answered from what is hidden"
              : Answers.difference(result, expected, query.ordered()).orElse(null);
      if (fault == null) {
        return Answers.difference(result, whole, false).isPresent()
            ? "right, and changed by the rules"
            : "right";
      }
    } catch (UnanswerableException | QueryLimitException e) {
      if (!user.sure()
          || !query.doubts().isEmpty()
          || e instanceof QueryLimitException
          || e.getMessage().contains("before it reads an EXTENDED_COLUMN")) {
        return "refused";
      }
      fault = "refused: " + e.getMessage();
    } catch (InvalidInputException e) {
      if (expected == null) {
        return "names what is hidden";
      }
      fault = e.getMessage();
    } catch (RuntimeException e) {
      fault =
          Throwables.getStackTraceAsString(Throwables.getRootCause(e))
              .lines()
              .limit(8)
              .collect(joining("\n"));
    }
    failures.add(
        "Seed %d, %s%n%s%n%s%n%s%n"
            .formatted(seed, user.audience().rules(), query.sql(), query.parameters(), fault));
    return "wrong";
  }
}
