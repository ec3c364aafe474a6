package io.kylinmr.build.testing;

import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.source.SourceVersions;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows from a list, in any number of splits, with a hook for faults. The server's tests use real
 * Hive.
 */
public final class ListSource implements Source {
  private static final String ID = "test.flat-table";
  private static final Map<String, ListSource> BY_TABLE = new ConcurrentHashMap<>();

  private final int splits;
  private volatile TestCube cube;
  private volatile UnaryOperator<Stream<RowBatch>> fault = UnaryOperator.identity();

  private @Nullable Function<TestCube, TaskInput<RowBatch>> input;

  public ListSource(TestCube cube, int splits) {
    this.cube = cube;
    this.splits = splits;
  }

  public TestCube cube() {
    return cube;
  }

  public void change(TestCube changed) {
    cube = changed;
  }

  /** Applied to the batches of each split from now on. */
  public void inject(UnaryOperator<Stream<RowBatch>> newFault) {
    fault = newFault;
  }

  /** For an engine whose tasks run in another process, where they cannot see the list. */
  public ListSource readAs(Function<TestCube, TaskInput<RowBatch>> other) {
    input = other;
    return this;
  }

  @Override
  public FlatTableCounts createFlatTable(FlatTable table, StepContext context) {
    BY_TABLE.put(table.id(), this);
    return new FlatTableCounts(cube.rows().size(), 1, cube.rows().size(), 0, Map.of());
  }

  @Override
  public TaskInput<RowBatch> flatRows(FlatTable table) {
    return input == null ? new Rows(table.id(), splits) : input.apply(cube);
  }

  @Override
  public void readLookup(FlatTable table, Table lookup, Consumer<RowBatch> batches) {
    throw new AssertionError("These cubes have no lookups");
  }

  @Override
  public SourceVersions versions() {
    return new NoVersions();
  }

  @Override
  public SourceChanges changes() {
    return new NoVersions();
  }

  @Override
  public void drop(String id, Settings settings) {
    BY_TABLE.remove(id);
  }

  private record Rows(String table, int count) implements TaskInput<RowBatch> {
    @Override
    public Class<ListReader> reader() {
      return ListReader.class;
    }

    @Override
    public Map<String, String> settings() {
      return Map.of(ID, table);
    }

    @Override
    public List<Split> splits(long bytesEach) {
      return IntStream.range(0, count)
          .mapToObj(number -> new Split("" + number, 1, List.of()))
          .toList();
    }
  }

  static final class ListReader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String split, TaskContext task) {
      ListSource source = BY_TABLE.get(task.setting(ID));
      Iterator<RowBatch> batches =
          source
              .fault
              .apply(source.cube.batches(Integer.parseInt(split), source.splits, 100).stream())
              .iterator();
      return new StreamRecords<>(batches);
    }
  }
}
