package io.kylinmr.advisor;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Collections2;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.cube.definition.CubeDefinition;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is proposed from the rows alone. */
class DataAdviceTest {
  private static final String MODEL = "{'name': 'm', 'fact_table': 'F'}";

  @TempDir Path folder;

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(ints = {1, 2, 3})
  void plantedRulesAreFound(int seed) throws Exception {
    String table =
        """
        create table f as select city // 5 state, noise, city, 'p' || item item_name, city // 20 nation, item,
          flag, case flag when 0 then other % 2 else 1 + other % 2 end status
        from (select pick(i, 'c#', 100) city, pick(i, 'i#', 40) item, pick(i, 'n#', 7) noise, pick(i, 'f#', 2) flag,
          pick(i, 'o#', 2) other from range(2000) t(i))
        """;
    try (Lab lab = new Lab(folder, table.replace("#", "" + seed), MODEL)) {
      Advice advice =
          lab.advise(
              cubeOf(
                  List.of(
                      "STATE", "NOISE", "CITY", "ITEM_NAME", "NATION", "ITEM", "FLAG", "STATUS")));
      assertThat(ids(advice))
          .containsExactly(
              "joint:F.ITEM_NAME+F.ITEM",
              "joint:F.FLAG+F.STATUS",
              "hierarchy:F.NATION+F.STATE+F.CITY");
      assertThat(advice.proposals().get(2).reason())
          .startsWith("F.CITY determines F.STATE determines F.NATION")
          .contains("128 cuboids fewer");
      CubeDefinition advised = lab.draft(advice.cubeDesc().toString()).definition();
      assertThat(advised.cuboids().ids()).hasSize(4 * 2 * 2 * 2 - 1);
      assertThat(lab.advise(advice.cubeDesc().toString()).proposals()).isEmpty();
    }
  }

  /** Among them are the traps: a key, a constant, tiny columns, and columns of nearly one value. */
  @ParameterizedTest(name = "{0} rows")
  @ValueSource(ints = {5, 30, 200, 1000, 5000})
  void independentColumnsGetNoRule(int rows) throws Exception {
    String table =
        """
        create table f as select i::int id, 1 one, pick(i, 'a#', 2) a, pick(i, 'b#', 2) b, pick(i, 'c#', 3) c, pick(i, 'd#', 50) d,
          pick(i, 'e#', 1000000) e, pick(i, 'r#', 300) = 0 rare, pick(i, 's#', 100) = 0 seldom from range(#) t(i)
        """;
    try (Lab lab = new Lab(folder, table.replace("#", "" + rows), MODEL)) {
      assertThat(
              ids(
                  lab.advise(
                      cubeOf(List.of("A", "ID", "ONE", "B", "C", "D", "E", "RARE", "SELDOM")))))
          .isSubsetOf("row_key");
    }
  }

  @Test
  void eachProposalStandsAloneAndTheAnswersStay() throws Exception {
    String tables =
        """
        create table f as select pick(i, 'k', 3) kind, pick(i, 's', 30) shop, pick(i, 'u', 4000) buyer, 1 qty from range(4000) t(i);
        create table shops as select i::int id, 't' || i // 3 town, 'z' || i % 4 sector from range(29) t(i)
        """;
    String model =
        "{'name': 'm', 'fact_table': 'F', 'lookups': [{'table': 'SHOPS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]}";
    String cube =
        """
        {'name': 'c', 'model_name': 'm', 'description': 'mine', 'dimensions': ['KIND', 'TOWN', 'SHOP', 'SECTOR', 'BUYER'], 'measures': ['SUM(QTY)'],
         'cuboid_black_list': [17, 8], 'mandatory_dimension_set_list': [['TOWN']],
         'override_kylin_properties': {'kylin.storage.hbase.min-region-count': '3'}}
        """;
    try (Lab lab = new Lab(folder, tables, model)) {
      Advice advice = lab.advise(cube);
      assertThat(ids(advice))
          .containsExactly("derived:SHOPS.TOWN+SHOPS.SECTOR", "shard_by:F.BUYER");
      for (Advice.Proposal proposal : advice.proposals()) {
        ObjectNode patched = Lab.json(cube).<ObjectNode>setAll(proposal.patch()).removeNulls();
        assertThat(patched).isEqualTo(lab.advise(cube, null, List.of(proposal.id())).cubeDesc());
        assertThat(31 - 2 - lab.draft(patched.toString()).definition().cuboids().ids().size())
            .isEqualTo(proposal.cuboidsSaved());
      }
      assertThat(advice.cubeDesc().path("description").asText()).isEqualTo("mine");
      // KIND and BUYER, in the row key KIND, SHOP, BUYER.
      assertThat(advice.cubeDesc().path("cuboid_black_list")).hasToString("[5]");
      lab.build(advice.cubeDesc());
      assertThat(
              lab.ask(
                      "select town, sector, sum(qty) from f left join shops on shop = id group by 1, 2",
                      1)
                  .rows())
          .hasSize(30);
      assertThatThrownBy(() -> lab.advise(cube, null, List.of("joint")))
          .hasMessageContainingAll("no proposal joint", "shard_by");
    }
  }

  @Test
  void fiftyDimensionsGetADefinitionThatCanBeApplied() throws Exception {
    List<String> names = IntStream.range(0, 50).mapToObj(i -> "D" + i).toList();
    String columns =
        IntStream.range(1, 50)
            .mapToObj(i -> "pick(i, %d, %d) d%1$d".formatted(i, 3 + i % 9))
            .collect(joining(", "));
    try (Lab lab =
        new Lab(
            folder,
            "create table f as select *, d8 // 4 d0 from (select %s from range(1000) t(i))"
                .formatted(columns),
            MODEL)) {
      assertThatThrownBy(() -> lab.warehouse.define(cubeOf(names))).hasMessageContaining("advise");
      Advice advice = lab.advise(cubeOf(names));
      assertThat(advice.before().cuboids()).isEqualTo((1L << 50) - 1);
      assertThat(ids(advice)).containsExactly("hierarchy:F.D0+F.D8", "budget");
      assertThat(advice.after().warning()).isNull();
      lab.warehouse.define(advice.cubeDesc().toString());
      assertThat(lab.warehouse.catalog().cube("c").definition().cuboids().ids())
          .hasSizeBetween(20, 1200);
    }
  }

  @Test
  void aRowKeyIsProposedOnlyIfQueriesThenReadLess() throws Exception {
    String table =
        "create table f as select date '2024-01-01' + pick(i, 'd', 30) d, pick(i, 'a', 300) a, pick(i, 'b', 200) b from range(20000) t(i)";
    String dated =
        "{'name': 'm', 'fact_table': 'F', 'partition_desc': {'partition_date_column': 'D'}}";
    try (Lab lab = new Lab(folder, table, dated)) {
      for (List<String> key : Collections2.permutations(List.of("A", "B", "D"))) {
        assertThat(lab.advise(cubeOf(key)).proposals())
            .allMatch(proposal -> proposal.cellsSaved() > 0 && !proposal.reason().contains("cost"));
      }
    }
  }

  @Test
  void aFewBytesAreNotWorthMuchSlowerQueries() throws Exception {
    String tables =
        """
        create table f as select pick(i, 's', 1000) shop, pick(i, 'a', 30) a, pick(i, 'x', 1000) x from range(20000) t(i);
        create table shops as select i::int id, i % 2 sector from range(1000) t(i)
        """;
    String model =
        "{'name': 'm', 'fact_table': 'F', 'lookups': [{'table': 'SHOPS', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]}";
    String cube =
        "{'name': 'c', 'model_name': 'm', 'dimensions': ['SHOP', 'A', 'SECTOR'], 'measures': ['SUM(X)'], 'cuboids': [['SECTOR', 'A']]}";
    try (Lab lab = new Lab(folder, tables, model)) {
      lab.build(Lab.json(cube));
      lab.ask("select sector, a, sum(x) from f join shops on shop = id group by 1, 2", 20);

      assertThat(ids(lab.advise(cube))).noneMatch(id -> id.startsWith("derived"));
    }
  }

  private static String cubeOf(List<String> dimensions) {
    return "{'name': 'c', 'model_name': 'm', 'dimensions': ['%s'], 'measures': []}"
        .formatted(String.join("', '", dimensions));
  }

  static List<String> ids(Advice advice) {
    return advice.proposals().stream().map(Advice.Proposal::id).toList();
  }
}
