package io.kylinmr.source.hive;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.join.JoinPlan;
import io.kylinmr.cube.join.LookupJoins;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactCopy;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.workspace.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.util.ReflectionUtils;

/** Reads a flat table's rows as a build does that makes none. */
record DirectRows(List<List<Object>> rows, FlatTableCounts counts) {
  /** Returns the rows, which must be those of Hive's flat table, with the same counts. */
  static List<List<Object>> assertSameAsHive(FlatTable table, long splitBytes) throws Exception {
    FlatTableCounts made = Fixtures.SOURCE.createFlatTable(table, new Fixtures.Report());
    DirectRows direct = read(table, splitBytes).orElseThrow();
    Multiset<List<Object>> ours = HashMultiset.create(direct.rows());
    Multiset<List<Object>> hives = HashMultiset.create(Fixtures.flatRows(table));
    assertThat(ours).isNotEmpty().hasSameSizeAs(hives);
    assertThat(firstOf(Multisets.difference(ours, hives)))
        .isEqualTo(firstOf(Multisets.difference(hives, ours)));
    assertThat(direct.counts()).usingRecursiveComparison().ignoringFields("bytes").isEqualTo(made);
    return direct.rows();
  }

  /** One row is enough to show a difference. */
  private static Optional<List<Object>> firstOf(Multiset<List<Object>> rows) {
    return rows.stream().min(Comparator.comparing(Object::toString));
  }

  /** Why the table is not read directly. */
  static String reasonFor(FlatTable table, Path scratch) throws Exception {
    Fixtures.Report report = new Fixtures.Report();
    assertThat(
            Fixtures.SOURCE.planDirectReading(
                table, EmbeddedHadoop.workspace(scratch).workFolder("s"), report))
        .isEmpty();
    return String.join("", report.log);
  }

  /** Empty if the source says that only Hive can. Each split has about {@code splitBytes}. */
  static Optional<DirectRows> read(FlatTable table, long splitBytes) throws Exception {
    Path folder = Files.createTempDirectory("direct");
    try {
      Workspace workspace = EmbeddedHadoop.workspace(folder);
      Optional<DirectReading> reading =
          Fixtures.SOURCE.planDirectReading(
              table, workspace.workFolder("s"), new Fixtures.Report());
      return reading.isEmpty()
          ? Optional.empty()
          : Optional.of(read(table, reading.get(), workspace, splitBytes));
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  static CubeDefinition definitionOf(FlatTable table) {
    return new CubeDefinition(
        "c",
        table.model(),
        table.columns().stream().map(column -> new KeyColumn(column, Encoding.DICT)).toList(),
        null,
        List.of(),
        List.of(),
        List.of(),
        new CuboidTree(1, new TreeMap<>()),
        table.nullStrings());
  }

  /** Joins Hive's copy of the fact rows, in the order of a build. */
  static DirectRows ofCopy(HiveSource source, FlatTable table, Path folder) throws Exception {
    Workspace workspace = EmbeddedHadoop.workspace(folder);
    FactCopy copy = source.planFactCopy(table).orElseThrow();
    copy.prepareLookups(new Fixtures.Report());
    takeSnapshots(source, table, workspace.files("s"));
    return join(
        table, copy.make(workspace.workFolder("s"), new Fixtures.Report()), workspace, 1 << 20);
  }

  static DirectRows read(
      FlatTable table, DirectReading reading, Workspace workspace, long splitBytes)
      throws Exception {
    takeSnapshots(Fixtures.SOURCE, table, workspace.files("s"));
    return join(table, reading, workspace, splitBytes);
  }

  private static void takeSnapshots(HiveSource source, FlatTable table, SegmentFiles files)
      throws Exception {
    files.writeDefinition(definitionOf(table));
    for (Table lookup : table.model().lookups().keySet()) {
      files.writeSnapshot(lookup, Lookups.read(source, table, lookup));
    }
  }

  private static DirectRows join(
      FlatTable table, DirectReading reading, Workspace workspace, long splitBytes)
      throws Exception {
    SegmentFiles files = workspace.files("s");
    CubeDefinition definition = definitionOf(table);
    FactRows facts = Fixtures.SOURCE.factRows(table, workspace.workFolder("s"));
    HadoopTask task =
        HadoopTask.with(
            HadoopFolder.of(workspace.workFolder("s")).conf(), facts.input().settings());
    JoinPlan plan = JoinPlan.of(files, reading.filter());
    Map<String, Long> counters = new HashMap<>();
    List<List<Object>> rows = new ArrayList<>();
    for (Split split : facts.input().splits(splitBytes)) {
      try (SplitReader.Records<RowBatch> batches =
          ReflectionUtils.newInstance(facts.input().reader(), null)
              .open(split.descriptor(), task)) {
        for (RowBatch batch = batches.next(); batch != null; batch = batches.next()) {
          LookupJoins joins = new LookupJoins(plan, facts.columns(), batch);
          joins.join((counter, count) -> counters.merge(counter, count, Long::sum));
          for (int row = 0; row < joins.flat().size(); row++) {
            int at = row;
            rows.add(
                table.columns().stream()
                    .map(
                        column ->
                            joins.flat().column(definition.flatColumns().indexOf(column)).get(at))
                    .toList());
          }
        }
      }
    }
    return new DirectRows(
        rows, FlatTableCounts.ofJoins(table.model(), rows.size(), reading.bytes(), counters));
  }
}
