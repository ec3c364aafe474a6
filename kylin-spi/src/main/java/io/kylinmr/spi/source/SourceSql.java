package io.kylinmr.spi.source;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.Extent;
import java.io.IOException;
import java.util.List;

/** SQL in a source's own dialect, for people to read and run. */
public interface SourceSql {
  /** The rows that a cube is made of, over all time. It asks the source nothing. */
  String select(CubeDefinition cube);

  /** The rows of some extents, chosen as their builds choose them. */
  String select(CubeDefinition cube, List<Extent> extents) throws IOException, InterruptedException;

  /**
   * Runs a user's script up to its first failure.
   *
   * @param maxRows the most rows to keep of each statement
   * @return a result for each statement
   */
  List<TextResult> runScript(String script, int maxRows) throws IOException, InterruptedException;
}
