package io.kylinmr.build;

import io.kylinmr.build.testing.MemorySegmentStore;
import io.kylinmr.build.testing.Tasks;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.cubing.BlockCuber;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.cubing.RowCuber;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.cube.rewrite.CuboidRewrite;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.engine.Cubing;
import io.kylinmr.spi.engine.DistinctColumns;
import io.kylinmr.spi.engine.RowKeeping;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.engine.SourceRows;
import io.kylinmr.spi.storage.SegmentBlock;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** An engine that runs the kernels on the calling thread, and knows nothing of Hadoop. */
final class KernelEngine implements BuildEngine {
  private static final long BUDGET = 1 << 24;

  private final Map<String, TestCube> savedRows = new HashMap<>();

  @Override
  public DistinctColumns distinctColumns(SegmentWork work) {
    return new Columns(work);
  }

  @Override
  public Cubing cubing(SegmentWork work, SegmentStore store) {
    return new Cells(work, store);
  }

  @Override
  public CuboidReader.Blocks recompute(SegmentWork work, SourceRows rows)
      throws IOException, InterruptedException {
    return MemorySegmentStore.blocksOf(cube(work, read(work, rows)));
  }

  @Override
  public RowKeeping rowKeeping(SegmentWork work, SegmentStore store) {
    throw new UnsupportedOperationException("Kept rows are tested on the real engine");
  }

  @Override
  public void read(SegmentWork work, SourceRows rows, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    Tasks.read(rows.input(), Long.MAX_VALUE, Tasks::plain, batches);
  }

  @Override
  public void stop(String workId) {}

  private static TestCube read(SegmentWork work, SourceRows rows)
      throws IOException, InterruptedException {
    return new TestCube(work.definition(), Tasks.rows(rows.input(), Long.MAX_VALUE, Tasks::plain));
  }

  private static List<Block> cube(SegmentWork work, TestCube rows) throws IOException {
    return KernelBuild.job(
        work.files(),
        1,
        BUDGET,
        50,
        (mapper, out) -> {
          SegmentPlan plan = work.files().plan();
          RowCuber cuber =
              new RowCuber(work.files().schema(), plan, plan.cuboids().keySet(), BUDGET, out);
          rows.batches(0, 1, RowBatch.CAPACITY).forEach(cuber::add);
          cuber.finish();
        });
  }

  private final class Columns implements DistinctColumns {
    private final SegmentWork work;

    Columns(SegmentWork work) {
      this.work = work;
    }

    @Override
    public Map<String, Long> extract(SourceRows rows, StepContext context)
        throws IOException, InterruptedException {
      savedRows.put(work.workId(), read(work, rows));
      return Map.of();
    }

    @Override
    public long rows() {
      return savedRows.get(work.workId()).rows().size();
    }

    @Override
    public long bytes() {
      return rows();
    }

    @Override
    public void saveColumns() throws IOException {
      new KernelBuild(
          savedRows.get(work.workId()),
          1,
          work.settings(),
          work.workspace().segmentFolder(work.segmentId()));
    }

    @Override
    public Statistics statistics() throws IOException {
      return work.files().statistics();
    }
  }

  private final class Cells implements Cubing {
    private final SegmentWork work;
    private final SegmentStore store;

    Cells(SegmentWork work, SegmentStore store) {
      this.work = work;
      this.store = store;
    }

    @Override
    public List<Step> steps() {
      return List.of(new Step("Build Cube with the Kernels", this::build));
    }

    @Override
    public void build(StepContext context) throws IOException {
      save(cube(work, savedRows.get(work.workId())));
    }

    @Override
    public void merge(List<StoredBlocks> parts, Workload workload, StepContext context)
        throws IOException, InterruptedException {
      List<SegmentBlock> stored = new ArrayList<>();
      Tasks.read(store.input(parts), Long.MAX_VALUE, Tasks::plain, stored::add);
      save(
          KernelBuild.job(
              work.files(),
              stored.size(),
              BUDGET,
              50,
              (mapper, out) -> {
                BlockCuber cuber =
                    CuboidRewrite.cuber(
                        work.workspace().files(stored.get(mapper).segmentId()),
                        work.files().schema(),
                        BUDGET,
                        out);
                cuber.add(stored.get(mapper).block());
                cuber.finish();
              }));
    }

    private void save(List<Block> blocks) throws IOException {
      output().delete();
      Tasks.write(store, work.table(), blocks, output(), Tasks::plain);
      work.files().writeTotals(KernelBuild.totals(work.files().schema(), blocks));
    }

    private SharedFolder output() {
      return work.folder().child("cells");
    }

    @Override
    public boolean convert(StepContext context) {
      return false;
    }

    @Override
    public boolean canConvert() {
      return false;
    }

    @Override
    public Map<Long, CuboidTotals> totals() throws IOException {
      return work.files().totals();
    }

    @Override
    public boolean isLoadable() throws IOException {
      return output().bytes() > 0;
    }

    @Override
    public List<SharedFolder> loadable() {
      return List.of(output());
    }
  }
}
