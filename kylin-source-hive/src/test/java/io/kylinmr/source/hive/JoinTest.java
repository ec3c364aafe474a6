package io.kylinmr.source.hive;

import static io.kylinmr.metadata.model.Join.Kind.FACT;
import static io.kylinmr.metadata.model.Join.Kind.LOOKUP;
import static io.kylinmr.metadata.model.Join.Type.INNER;
import static io.kylinmr.metadata.model.Join.Type.LEFT;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.rows;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.reflect.Reflection;
import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Random tables, joined by Hive and by nested loops. Every table has the same five columns. */
class JoinTest {
  private static final String COLUMNS =
      "id bigint, a bigint, b bigint, name string, price decimal(9,2)";
  private static final Map<TableName, List<List<Object>>> DATA = new HashMap<>();
  private static final Random RANDOM = new Random(7);

  private static Table facts;
  private static Table orcFacts;
  private static Table shops;
  private static Table towns;
  private static Table parts;

  @BeforeAll
  static void createTables() throws Exception {
    HIVE.run("CREATE DATABASE joins");
    facts = randomTable("joins.facts", LongStream.range(0, 2500));
    shops = randomTable("joins.shops", LongStream.range(0, 24));
    towns = randomTable("joins.towns", LongStream.range(4, 30));
    parts = randomTable("joins.parts", RANDOM.longs(50, 0, 30));
    HIVE.run("CREATE TABLE joins.orc_facts STORED AS ORC AS SELECT * FROM joins.facts");
    orcFacts = described("joins.orc_facts");
    DATA.put(orcFacts.name(), DATA.get(facts.name()));
  }

  private static Table randomTable(String name, LongStream ids) throws Exception {
    List<List<Object>> rows =
        ids.mapToObj(
                id ->
                    row(
                        id,
                        sometimesNull(RANDOM.nextLong(30)),
                        sometimesNull(RANDOM.nextLong(30)),
                        sometimesNull("n" + RANDOM.nextInt(5)),
                        sometimesNull(BigDecimal.valueOf(RANDOM.nextInt(20_000) - 5000, 2))))
            .toList();
    DATA.put(TableName.parse(name), rows);
    return textTable(name, COLUMNS, rows);
  }

  private static Object sometimesNull(Object value) {
    return RANDOM.nextInt(10) == 0 ? null : value;
  }

  private static Model snowflake(Table fact, String filter) {
    return model(
        fact,
        filter,
        join(LEFT, LOOKUP, "SHOP", shops, ref("F", fact, "A")),
        join(INNER, LOOKUP, "TOWN", towns, ref("SHOP", shops, "A")),
        join(INNER, LOOKUP, "SELLER", shops, ref("F", fact, "B")),
        join(LEFT, LOOKUP, "ORDER", towns, ref("SELLER", shops, "B")));
  }

  private static Model withSecondFactTable(Table fact) {
    return model(
        fact,
        "",
        join(INNER, LOOKUP, "SHOP", shops, ref("F", fact, "A")),
        join(INNER, FACT, "PART", parts, ref("F", fact, "B")),
        join(INNER, LOOKUP, "TOWN", towns, ref("PART", parts, "A")));
  }

  @Test
  void anInnerJoinUnderALeftOneAndAFilterOnJoinedRows() throws Exception {
    check(
        SOURCE,
        snowflake(orcFacts, "price > 0 AND (town.name <> 'n1' OR `order`.id IS NULL) -- why"),
        row ->
            row.get("F").get(4) instanceof BigDecimal price
                && price.signum() > 0
                && ((row.get("TOWN").get(3) instanceof String name && !name.equals("n1"))
                    || row.get("ORDER").get(0) == null));
  }

  @Test
  void aSecondFactTableMultipliesRowsButNotTheCounts() throws Exception {
    check(SOURCE, withSecondFactTable(orcFacts), row -> true);
  }

  @Test
  void tablesTooLargeForMemoryJoinInReducersAlike() throws Exception {
    Hive withoutMapJoins =
        Reflection.newProxy(
            Hive.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("run") && arguments.length == 2) {
                return HIVE.run((String) arguments[0], Map.of("hive.auto.convert.join", "false"));
              }
              return method.invoke(HIVE, arguments);
            });
    check(
        new HiveSource(withoutMapJoins, "ours", Fixtures::plainSql),
        withSecondFactTable(facts),
        row -> true);
  }

  @Test
  void aFactViewMayHoldASubquery() throws Exception {
    HIVE.run(
        "CREATE VIEW joins.in_shops AS SELECT * FROM joins.facts WHERE b IN (SELECT id FROM joins.shops)");
    Table view = described("joins.in_shops");
    DATA.put(
        view.name(),
        DATA.get(facts.name()).stream().filter(r -> r.get(2) instanceof Long b && b < 24).toList());
    check(SOURCE, model(view, "", join(INNER, LOOKUP, "T", towns, ref("F", view, "A"))), r -> true);
  }

  /** Casts are made as lenient as those of Hive 2 and 3, which count on from a month's end. */
  @Test
  void aTextKeyThatIsNoRealDayMatchesNoDate() throws Exception {
    Table texts =
        textTable(
            "joins.texts",
            "day string",
            Stream.of("2024-02-30", "2023-15-01", " 2024-3-1", "2024-03-01 10:00:00", "2020-10-10")
                .map(Fixtures::row)
                .toList());
    Table days = textTable("joins.days", "id date", List.of(row("2024-03-01"), row("2020-10-10")));
    String cast = "CAST(TRIM(`f`.`day`) AS DATE)";
    String lenientCast =
        "DATE_ADD(ADD_MONTHS(CONCAT(%1$s[0], '-01-01'), INT(%1$s[1]) - 1), INT(%1$s[2]) - 1)"
            .formatted("SPLIT(TRIM(`f`.`day`), '[- ]')");
    List<String> changed = new ArrayList<>();
    Hive lenient =
        Reflection.newProxy(
            Hive.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("run") && ((String) arguments[0]).contains(cast)) {
                arguments[0] = ((String) arguments[0]).replace(cast, lenientCast);
                changed.add((String) arguments[0]);
              }
              return method.getName().equals("forStep") ? proxy : method.invoke(HIVE, arguments);
            });
    ColumnRef key = ref("F", texts, "DAY");
    FlatTable table = flat(model(texts, "", join(INNER, LOOKUP, "D", days, key)), List.of(key));

    new HiveSource(lenient, "ours", Fixtures::plainSql)
        .createFlatTable(table, new Fixtures.Report());

    assertThat(changed).isNotEmpty();
    assertThat(rows(table))
        .containsExactlyInAnyOrder(row(" 2024-3-1"), row("2024-03-01 10:00:00"), row("2020-10-10"));
  }

  /** A LIMIT in one Hive job sets a static flag that ends the input of every other. */
  @Test
  void buildsAndQueriesAtOnceDoNotDisturbEachOther() throws Exception {
    List<Callable<Void>> work = new ArrayList<>();
    for (Model model :
        List.of(
            snowflake(facts, ""),
            model(facts, "", join(LEFT, LOOKUP, "SHOP", towns, ref("F", facts, "B"))),
            model(orcFacts, "", join(INNER, LOOKUP, "SHOP", shops, ref("F", orcFacts, "A"))))) {
      work.add(
          () -> {
            check(SOURCE, model, row -> true);
            return null;
          });
    }
    work.add(
        () -> {
          for (int i = 0; i < 3; i++) {
            Map<String, String> asJob = Map.of("hive.fetch.task.conversion", "none");
            assertThat(HIVE.run("SELECT id FROM joins.facts LIMIT 1", asJob).rows()).hasSize(1);
          }
          return null;
        });
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Void> result : threads.invokeAll(work)) {
        result.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  private static void check(
      HiveSource source, Model model, Predicate<Map<String, List<Object>>> filter)
      throws Exception {
    List<Map<String, List<Object>>> joined =
        DATA.get(model.fact().name()).stream().map(row -> Map.of("F", row)).toList();
    long factRows = joined.size();
    Map<String, Long> dropped = new HashMap<>();
    List<String> aliases = new ArrayList<>(List.of("F"));
    for (Join join : model.joins()) {
      joined = nestedLoops(joined, join, dropped);
      aliases.add(join.alias());
    }
    long added =
        joined.size() + dropped.values().stream().mapToLong(Long::longValue).sum() - factRows;
    List<ColumnRef> columns =
        aliases.stream().flatMap(a -> Fixtures.refs(a, model.table(a)).stream()).toList();
    List<List<Object>> expected =
        joined.stream()
            .filter(filter)
            .map(row -> aliases.stream().flatMap(alias -> row.get(alias).stream()).toList())
            .toList();

    FlatTable table = flat(model, columns);
    FlatTableCounts counts = source.createFlatTable(table, new Fixtures.Report());

    assertThat(expected).isNotEmpty();
    assertThat(HashMultiset.create(rows(table))).isEqualTo(HashMultiset.create(expected));
    assertThat(counts)
        .isEqualTo(new FlatTableCounts(expected.size(), counts.bytes(), factRows, added, dropped));
  }

  private static List<Map<String, List<Object>>> nestedLoops(
      List<Map<String, List<Object>>> left, Join join, Map<String, Long> dropped) {
    ColumnRef key = join.foreignKey().get(0);
    List<Map<String, List<Object>>> joined = new ArrayList<>();
    for (Map<String, List<Object>> row : left) {
      Object value = row.get(key.alias()).get(key.name().equals("A") ? 1 : 2);
      List<List<Object>> matches =
          DATA.get(join.table().name()).stream().filter(r -> r.get(0).equals(value)).toList();
      if (join.type() == INNER) {
        dropped.merge(join.alias(), matches.isEmpty() ? 1L : 0L, Long::sum);
      } else if (matches.isEmpty()) {
        matches = List.of(Collections.nCopies(5, null));
      }
      for (List<Object> match : matches) {
        Map<String, List<Object>> wider = new HashMap<>(row);
        wider.put(join.alias(), match);
        joined.add(wider);
      }
    }
    return joined;
  }
}
