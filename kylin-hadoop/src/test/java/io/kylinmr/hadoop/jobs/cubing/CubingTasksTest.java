package io.kylinmr.hadoop.jobs.cubing;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.ReducerRanges;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.testing.TaskFixture;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.mrunit.mapreduce.MapDriver;
import org.apache.hadoop.mrunit.mapreduce.ReduceDriver;
import org.apache.hadoop.mrunit.types.Pair;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CubingTasksTest {
  private static final Map<String, String> TINY_BUDGET =
      Map.of(
          BuildSettings.MEMORY_BUDGET_MB.key(), "0.01", BuildSettings.CELLS_PER_BLOCK.key(), "5");
  private static final TestCube CUBE = RandomCubes.generate(2, 300);

  @TempDir Path folder;
  private TaskFixture fixture;
  private CellSchema schema;

  @BeforeEach
  void writeSegment() throws IOException {
    fixture = new TaskFixture(folder, CUBE);
    schema = fixture.build().files().schema();
  }

  private <V> List<Pair<BytesWritable, BytesWritable>> map(
      Mapper<NullWritable, V, BytesWritable, BytesWritable> mapper,
      List<V> input,
      String key,
      Object value)
      throws IOException {
    MapDriver<NullWritable, V, BytesWritable, BytesWritable> driver =
        MapDriver.newMapDriver(mapper);
    fixture.configure(driver.getConfiguration(), TINY_BUDGET);
    driver.getConfiguration().set(key, value.toString());
    input.forEach(record -> driver.addInput(NullWritable.get(), record));
    return driver.run();
  }

  private List<Pair<BytesWritable, BytesWritable>> mapRows(boolean wholeCube) throws IOException {
    return map(
        new RowMapper(),
        CUBE.batches(0, 1, 50),
        RowMapper.ALGORITHM,
        wholeCube ? Algorithm.INMEM : Algorithm.LAYER);
  }

  private List<Pair<LongWritable, Block>> reduce(List<Pair<BytesWritable, BytesWritable>> shuffled)
      throws IOException {
    ReduceDriver<BytesWritable, BytesWritable, LongWritable, Block> driver =
        ReduceDriver.newReduceDriver(new BlockReducer());
    fixture.configure(driver.getConfiguration(), TINY_BUDGET);
    shuffled.stream()
        .collect(
            Collectors.groupingBy(
                Pair::getFirst,
                TreeMap::new,
                Collectors.mapping(Pair::getSecond, Collectors.toList())))
        .forEach(driver::addInput);
    return driver.run();
  }

  private static List<Block> blocks(List<Pair<LongWritable, Block>> output) {
    return output.stream().map(Pair::getSecond).toList();
  }

  @Test
  void theRowMapperAndTheReducerMakeTheWholeCube() throws IOException {
    List<Pair<LongWritable, Block>> output = reduce(mapRows(true));

    new NaiveCube(CUBE).assertEquals(StoredCells.of(schema, blocks(output)));
    assertThat(output.stream().mapToLong(pair -> pair.getFirst().get()).sum())
        .isEqualTo(7L * CUBE.rows().size());
  }

  @Test
  void theLayerMapperMakesEachLevelFromTheOneAbove() throws IOException {
    List<Block> level = blocks(reduce(mapRows(false)));
    List<Block> all = new ArrayList<>(level);
    for (int depth = 1; depth < 3; depth++) {
      level =
          blocks(
              reduce(
                  map(
                      new LayerMapper(),
                      level.stream().map(block -> new BytesWritable(block.toBytes())).toList(),
                      LayerMapper.LEVEL,
                      depth)));
      assertThat(level.stream().map(block -> block.location().cuboid()).distinct())
          .containsExactlyElementsOf(CUBE.definition().cuboids().layers().get(depth));
      all.addAll(level);
    }

    new NaiveCube(CUBE).assertEquals(StoredCells.of(schema, all));
  }

  @Test
  void aRetriedMapperSendsTheSameBlocksToTheSameReducers() throws IOException {
    Job job = fixture.runner().newJob("test", fixture.work().child("out"));
    BlockShuffle.configure(
        job,
        new ReducerRanges(List.of(new CuboidShard(0, 3).prefix(), new CuboidShard(0, 7).prefix())));
    BlockShuffle partitioner = new BlockShuffle();
    partitioner.setConf(job.getConfiguration());

    List<Pair<BytesWritable, BytesWritable>> output = mapRows(true);

    assertThat(mapRows(true)).isEqualTo(output);
    assertThat(output)
        .allSatisfy(
            pair ->
                assertThat(partitioner.getPartition(pair.getFirst(), pair.getSecond(), 3))
                    .isEqualTo(
                        List.of(-1, 0, 0, 1, 1, 1, 1, 2)
                            .get(
                                (int)
                                    Block.fromBytes(pair.getSecond().getBytes())
                                        .location()
                                        .cuboid())));
  }

  @Test
  void ofAnAttemptThatDiesAndTwoThatRunAtOnceOnlyOneCounts() throws Exception {
    List<Pair<LongWritable, Block>> output = reduce(mapRows(false));
    HadoopFolder out = fixture.work().child("out");
    Job job = fixture.runner().newJob("test", out);
    CuboidFiles.keepWorkingFiles(job);
    List<TaskAttemptContext> attempts =
        IntStream.range(0, 3)
            .<TaskAttemptContext>mapToObj(
                attempt ->
                    new TaskAttemptContextImpl(
                        job.getConfiguration(),
                        new TaskAttemptID("1", 1, TaskType.REDUCE, 0, attempt)))
            .toList();

    write(attempts.get(0), output.subList(0, output.size() / 2));
    write(attempts.get(1), output);
    OutputCommitter winner = write(attempts.get(2), output);
    winner.commitTask(attempts.get(2));
    assertThat(CuboidFiles.totals(List.of(out))).isEmpty();
    winner.commitJob(job);

    assertThat(CuboidFiles.totals(List.of(out)).get(7L).sourceRows()).isEqualTo(CUBE.rows().size());
    assertThat(out.list("part-")).hasSize(1);
  }

  private static OutputCommitter write(
      TaskAttemptContext attempt, List<Pair<LongWritable, Block>> records) throws Exception {
    CuboidFiles format = new CuboidFiles();
    RecordWriter<LongWritable, Block> writer = format.getRecordWriter(attempt);
    for (Pair<LongWritable, Block> record : records) {
      writer.write(record.getFirst(), record.getSecond());
    }
    writer.close(attempt);
    return format.getOutputCommitter(attempt);
  }
}
