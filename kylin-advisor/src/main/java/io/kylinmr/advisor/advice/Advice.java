package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.estimate.Estimate;
import java.util.List;
import java.util.Locale;

/**
 * Proposals for one cube.
 *
 * @param cubeDesc the whole definition with the accepted ones, of which {@code after} is the
 *     estimate
 * @param queries how many logged queries bear on the cube
 */
public record Advice(
    List<Proposal> proposals,
    ObjectNode cubeDesc,
    Estimate before,
    Estimate after,
    int queries,
    List<String> notes) {
  /** What a proposal changes, in the order in which proposals are applied. */
  public enum Kind {
    ADD_DIMENSION,
    ADD_MEASURE,
    KEEP_ROWS,
    DERIVED,
    MANDATORY,
    JOINT,
    HIERARCHY,
    ROW_KEY,
    SHARD_BY,
    DROP_CUBOIDS,
    ADD_CUBOIDS,
    BUDGET;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One change, with what it alone would save.
   *
   * @param cellsSaved of those that a query reads on average
   * @param patch the cube_desc's top-level fields that it sets; null removes one
   */
  public record Proposal(
      String id,
      Kind kind,
      List<String> columns,
      String reason,
      long cuboidsSaved,
      double bytesSaved,
      double cellsSaved,
      ObjectNode patch) {}
}
