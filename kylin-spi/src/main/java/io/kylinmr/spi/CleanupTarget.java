package io.kylinmr.spi;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One kind of thing that is stored for segments. It shows only what this installation made. */
public interface CleanupTarget {
  /** In the order of deleting: tables go first, so that none outlives its files. */
  enum Kind {
    HBASE_TABLE("HBase table", false),
    FLAT_TABLE("flat table", true),
    SEGMENT_FILES("dictionaries and snapshots", false),
    WORKING_FILES("working files", true);

    private final String label;
    private final boolean scratch;

    Kind(String label, boolean scratch) {
      this.label = label;
      this.scratch = scratch;
    }

    public String label() {
      return label;
    }

    /** Whether nothing is lost with it that a job would not make again. */
    public boolean isScratch() {
      return scratch;
    }
  }

  /** A table or a folder, and the id of the segment or the check that it was made for. */
  record Item(String owner, String name) {}

  Kind kind();

  List<Item> list() throws IOException, InterruptedException;

  long bytesOf(Item item) throws IOException, InterruptedException;

  /** Safe to call twice. */
  void delete(Item item) throws IOException, InterruptedException;

  /** What items share, and none would use {@code without} these owners': its bytes by name. */
  default Map<String, Long> unused(Set<String> without) throws IOException {
    return Map.of();
  }

  /** Frees what deleted items have left unused, and returns as much of it as has a name. */
  default Map<String, Long> deleteUnused() throws IOException {
    return Map.of();
  }

  /**
   * Brings a few tables that an earlier release made into today's form, while they are read, and
   * says whether there may be more.
   *
   * @param finished the bytes of each ready or retired segment's table, by its name
   */
  default boolean upgradeSome(Map<String, Long> finished) throws IOException {
    return false;
  }
}
