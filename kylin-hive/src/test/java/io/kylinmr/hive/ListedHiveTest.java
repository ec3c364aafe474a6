package io.kylinmr.hive;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.hive.cluster.ClusterHive;
import io.kylinmr.hive.driver.DriverHive;
import io.kylinmr.hive.embedded.EmbeddedHive;
import io.kylinmr.hive.files.ListedHive;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.hive.jdbc.JdbcHive;
import io.kylinmr.metadata.table.TableName;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;

class ListedHiveTest {
  private static List<String> methodsOf(Class<?>... types) {
    return Stream.of(types)
        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
        .map(Method::getName)
        .toList();
  }

  /** A default in its place could, for one, allow reading past a HiveServer2's masks. */
  @Test
  void itPassesOnEveryCallThatSomeHiveAnswersInItsOwnWay() {
    List<String> own =
        methodsOf(DriverHive.class, EmbeddedHive.class, ClusterHive.class, JdbcHive.class);
    assertThat(methodsOf(ListedHive.class))
        .containsAll(
            methodsOf(Hive.class).stream()
                .filter(own::contains)
                .filter(name -> !name.contains("$"))
                .toList());
  }

  @Test
  void aTableIsListedOnceUntilAStatementRuns() throws Exception {
    Hive hive = new ListedHive(SharedHive.get());
    hive.run("CREATE TABLE listed (v int) PARTITIONED BY (p int)");
    TableName name = TableName.parse("listed");
    TableFiles first = TableFiles.of(hive, hive.existing(name));
    assertThat(TableFiles.of(hive, hive.existing(name))).isSameAs(first);
    hive.run("ALTER TABLE listed ADD PARTITION (p=1)");
    assertThat(TableFiles.of(hive, hive.existing(name)).parts()).hasSize(1);
  }

  @Test
  void theEmbeddedHivesOwnQueryGivesWhatItsMetastoreDoes() throws Exception {
    Hive hive = SharedHive.get();
    hive.runScript(
        """
        CREATE TABLE listed_parts (a int) PARTITIONED BY (p string) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|';
        ALTER TABLE listed_parts ADD PARTITION (p='a/b') PARTITION (p='b') PARTITION (p='c');
        ALTER TABLE listed_parts PARTITION (p='c') SET FILEFORMAT PARQUET;
        ALTER TABLE listed_parts ADD COLUMNS (b decimal(9,2));
        ALTER TABLE listed_parts ADD PARTITION (p='d')
        """,
        0);
    Table table = hive.table(TableName.parse("listed_parts")).orElseThrow().getTTable();
    List<String> names = List.of("p=a%2Fb", "p=c", "p=d", "p=missing");
    List<Partition> expected =
        hive
            .askMetastore(
                metastore ->
                    metastore.getMSC().listPartitions("default", "listed_parts", (short) -1))
            .stream()
            .filter(each -> !each.getValues().contains("b"))
            .toList();
    Map<String, Partition> found = hive.partitions(table, names);
    assertThat(found).containsOnlyKeys(names.subList(0, 3));
    assertThat(found.values().stream().map(ListedHiveTest::storageOf))
        .containsExactlyInAnyOrderElementsOf(
            expected.stream().map(ListedHiveTest::storageOf).toList());
  }

  private static List<Object> storageOf(Partition partition) {
    StorageDescriptor storage = partition.getSd();
    return List.of(
        storage.getLocation(),
        storage.getInputFormat(),
        storage.getCols(),
        storage.getSerdeInfo().getSerializationLib(),
        storage.getSerdeInfo().getParameters());
  }
}
