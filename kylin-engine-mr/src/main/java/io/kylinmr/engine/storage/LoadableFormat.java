package io.kylinmr.engine.storage;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.engine.workspace.HadoopFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** The files that a storage loads. Tasks make it by its constructor without arguments. */
public interface LoadableFormat {
  /** The setting of a job that names the class. */
  String CLASS = "kylinmr.storage.format";

  /** Takes blocks in storage order. */
  interface Writer extends Closeable {
    void write(Block block) throws IOException;
  }

  /** Writes files, under names that no other task uses, in a folder with the job's settings. */
  Writer open(HadoopFolder folder, List<MeasureGroup> groups) throws IOException;
}
