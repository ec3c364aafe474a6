package io.kylinmr.spi.storage;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** The files that a storage loads. Tasks make it by its constructor without arguments. */
public interface LoadableFormat {

  /** Takes blocks in storage order. Those of kept rows have no parts for the groups. */
  interface Writer extends Closeable {
    void write(Block block) throws IOException;
  }

  /** Writes files under names that no other task uses. */
  Writer open(SharedFolder folder, List<MeasureGroup> groups, TaskContext task) throws IOException;
}
