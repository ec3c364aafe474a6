package io.kylinmr.hadoop.jobs.distinct;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.when;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.encoding.ColumnValues;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.measure.HyperLogLog;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.hadoop.jobs.testing.TaskFixture;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.BuildSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.mrunit.mapreduce.MapDriver;
import org.apache.hadoop.mrunit.mapreduce.ReduceDriver;
import org.apache.hadoop.mrunit.types.Pair;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistinctColumnsTasksTest {
  private static final KeyColumn CITY = TestCube.key(TestCube.column("CITY", "string"));
  private static final KeyColumn SIZE =
      TestCube.key(TestCube.column("SIZE", "int"), Encoding.Kind.INTEGER, 1);
  private static final CubeDefinition DEFINITION =
      TestCube.define(List.of(CITY, SIZE), null, List.of());
  private static final TestCube CUBE =
      TestCube.of(
          DEFINITION,
          "Oslo",
          1L,
          "Bern",
          -7L,
          "Oslo",
          1L, /* second mapper */
          "Oslo",
          1L,
          null,
          9L,
          "Riga",
          1L);

  private TaskFixture fixture;

  @BeforeEach
  void writeSegment(@TempDir Path folder) throws IOException {
    fixture = new TaskFixture(folder, CUBE);
  }

  private MapDriver<NullWritable, RowBatch, LongWritable, BytesWritable> mapper(
      List<RowBatch> batches, Map<String, String> settings) throws IOException {
    MapDriver<NullWritable, RowBatch, LongWritable, BytesWritable> driver =
        MapDriver.newMapDriver(new DistinctColumnsMapper());
    fixture.configure(driver.getConfiguration(), settings);
    TaskAttemptID attempt = new TaskAttemptID("1", 1, TaskType.MAP, 0, 0);
    FileOutputCommitter committer =
        new FileOutputCommitter(
            fixture.work().path(), new TaskAttemptContextImpl(driver.getConfiguration(), attempt));
    when(driver.getContext().getTaskAttemptID()).thenReturn(attempt);
    when(driver.getContext().getOutputCommitter()).thenReturn(committer);
    batches.forEach(batch -> driver.addInput(NullWritable.get(), batch));
    return driver;
  }

  /** What one reducer makes of one key from both mappers. */
  private List<byte[]> reduce(LongWritable key, Map<String, String> settings) throws IOException {
    List<BytesWritable> values = new ArrayList<>();
    for (int split = 0; split < 2; split++) {
      mapper(CUBE.batches(split, 2, 1), settings).run().stream()
          .filter(pair -> pair.getFirst().equals(key))
          .forEach(pair -> values.add(pair.getSecond()));
    }
    ReduceDriver<LongWritable, BytesWritable, LongWritable, BytesWritable> driver =
        ReduceDriver.newReduceDriver(new DistinctColumnsReducer());
    fixture.configure(driver.getConfiguration(), settings);
    return driver.withInput(key, values).run().stream()
        .map(pair -> pair.getSecond().copyBytes())
        .toList();
  }

  @Test
  void aMapperSendsEachColumnToItsReducerAndSpreadsTheCounters() throws IOException {
    MapDriver<NullWritable, RowBatch, LongWritable, BytesWritable> driver =
        mapper(CUBE.batches(0, 1, 4), Map.of());

    List<Pair<LongWritable, BytesWritable>> output = driver.run();

    assertThat(
            output.stream()
                .map(
                    pair ->
                        new DistinctColumnsKeys()
                            .getPartition(pair.getFirst(), pair.getSecond(), 3)))
        .containsExactly(0, 1, 2, 0, 1, 1, 0);
    assertThat(BitSet.valueOf(output.get(5).getSecond().copyBytes()).stream()).containsExactly(0);
    assertThat(HyperLogLog.estimate(output.get(4).getSecond().copyBytes())).isEqualTo(4);
    assertThat(driver.getCounters().findCounter(DistinctColumnsMapper.InputCounter.ROWS).getValue())
        .isEqualTo(6);
    assertThat(
            driver.getCounters().findCounter(DistinctColumnsMapper.InputCounter.BYTES).getValue())
        .isEqualTo(5 * 4 + 6 * 8);
  }

  @Test
  void aRetriedMapperSendsTheSamePartsAndTheSameSample() throws IOException {
    TestCube many =
        new TestCube(
            DEFINITION,
            LongStream.range(0, 3000)
                .mapToObj(i -> List.<Object>of("city " + i, i % 100))
                .toList());
    List<List<Pair<LongWritable, BytesWritable>>> attempts = new ArrayList<>();
    for (int rowsPerBatch : new int[] {7, 1000}) {
      MapDriver<NullWritable, RowBatch, LongWritable, BytesWritable> driver =
          mapper(many.batches(0, 1, rowsPerBatch), Map.of());
      driver.getConfiguration().setInt(DistinctColumnsMapper.PARTS, 3);
      driver.getConfiguration().setLong(DistinctColumnsMapper.ALL_ROWS, 100_000);
      attempts.add(driver.run());
    }

    assertThat(attempts.get(1)).isEqualTo(attempts.get(0));
    assertThat(attempts.get(0))
        .filteredOn(
            pair ->
                DistinctColumnsKeys.subjectOf(pair.getFirst()) == 0
                    || DistinctColumnsKeys.subjectOf(pair.getFirst()) == DistinctColumnsKeys.SAMPLE)
        .hasSize(3 + 1)
        .allMatch(pair -> pair.getSecond().getLength() > 100);
  }

  @Test
  void aMapperRefusesAValueThatItsEncodingCannotHold() {
    assertThatThrownBy(
            () -> mapper(TestCube.of(DEFINITION, "Oslo", 300L).batches(0, 1, 1), Map.of()).run())
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("F.SIZE", "300");
  }

  @ParameterizedTest(name = "budget {0} MB")
  @ValueSource(strings = {"100", "0.000001"})
  void aReducerBuildsTheDictionary(String budget) throws IOException {
    List<byte[]> output =
        reduce(DistinctColumnsKeys.of(0, 0), Map.of(BuildSettings.MEMORY_BUDGET_MB.key(), budget));

    ColumnValues column =
        DistinctValues.join(CITY, List.of(output.iterator()::next), DictionaryBudget.inServer());
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    column.dictionaryFile().writeTo(file);
    Dictionary dictionary = Dictionary.fromFile(CITY.column().type(), file.toByteArray(), "test");
    ColumnVector values = new ColumnVector(CITY.column().type(), dictionary.size());
    IntStream.range(0, dictionary.size()).forEach(id -> dictionary.copyTo(id, values, id));
    assertThat(IntStream.range(0, dictionary.size()).mapToObj(values::get))
        .containsExactly("Bern", "Oslo", "Riga");
    assertThat(column.domain().hasNulls()).isTrue();
  }

  @Test
  void aReducerCanLeaveTheDictionaryToTheNextStep() throws IOException {
    List<byte[]> output =
        reduce(
            DistinctColumnsKeys.of(0, 0),
            Map.of(BuildSettings.DICTIONARIES_IN_REDUCER.key(), "false"));

    DistinctValues values = new DistinctValues(CITY);
    values.merge(Iterables.getOnlyElement(output), DictionaryBudget.inServer());
    assertThat(values.finish(DictionaryBudget.inServer()).domain())
        .isEqualTo(new ColumnDomain(ColumnDomain.Form.DICTIONARY, true, 0, 2));
  }

  @Test
  void aReducerFindsTheBoundsOfAColumnWithoutADictionary() throws IOException {
    List<byte[]> output = reduce(DistinctColumnsKeys.of(1, 0), Map.of());

    assertThat(
            DistinctValues.join(SIZE, List.of(output.iterator()::next), DictionaryBudget.inServer())
                .domain())
        .isEqualTo(new ColumnDomain(ColumnDomain.Form.RANGE, false, -7, 9));
  }

  @Test
  void aReducerGivesTheMergedCountAndTheSumOfTheMappersOwn() throws IOException {
    ByteReader baseCuboid =
        new ByteReader(
            reduce(DistinctColumnsKeys.of(DistinctColumnsKeys.COUNTERS, 2), Map.of()).get(0));

    assertThat(List.of(baseCuboid.readVarint(), baseCuboid.readVarint())).containsExactly(4L, 5L);
  }
}
