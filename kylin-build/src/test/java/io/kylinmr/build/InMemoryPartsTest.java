package io.kylinmr.build;

import io.kylinmr.build.testing.BuildEngineContract;
import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.LocalFolder;
import io.kylinmr.build.testing.MemorySegmentStore;
import io.kylinmr.build.testing.SegmentStoreContract;
import io.kylinmr.build.testing.SourceContract;
import io.kylinmr.build.testing.Tasks;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import io.kylinmr.spi.workspace.Workspace;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The doubles keep the same contracts as the real plug-ins, so those need nothing of Hadoop. */
class InMemoryPartsTest {
  @TempDir Path temporary;

  private SharedFolder localFolder() {
    return new LocalFolder(temporary.resolve(UUID.randomUUID().toString()));
  }

  @Nested
  class Rows extends SourceContract {
    @Override
    protected Source fill(TestCube cube) {
      return new ListSource(cube, 3);
    }

    @Override
    protected SharedFolder newFolder() {
      return localFolder();
    }

    @Override
    protected TaskContext task(Map<String, String> settings) {
      return Tasks.plain(settings);
    }
  }

  @Nested
  class Store extends SegmentStoreContract {
    @Override
    protected SegmentStore store() {
      return new MemorySegmentStore();
    }

    @Override
    protected SharedFolder newFolder() {
      return localFolder();
    }

    @Override
    protected TaskContext task(Map<String, String> settings) {
      return Tasks.plain(settings);
    }
  }

  @Nested
  class Engine extends BuildEngineContract {
    @Override
    protected BuildEngine engine() {
      return new KernelEngine();
    }

    @Override
    protected Workspace workspace(Path folder) {
      return new Workspace(() -> new LocalFolder(folder));
    }
  }
}
