package io.kylinmr.query.scan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.type.DataType;
import java.util.List;
import java.util.stream.Stream;

/** Where a scan gets one of its columns. */
public sealed interface ColumnSource {
  /** The row-key columns that the cuboid must have for it, or else the kept columns. */
  default Stream<ColumnRef> hosts() {
    return Stream.empty();
  }

  /** The measures that it reads. */
  default Stream<Measure> measures() {
    return Stream.empty();
  }

  /** Whether equal values of two types are also equal as Java objects. */
  static boolean boxedAlike(DataType left, DataType right) {
    return (left.isInteger() && right.isInteger())
        || (left.isText() && right.isText())
        || left.equals(right);
  }

  /** A row-key column, or a column of kept rows. */
  record Key(ColumnRef column) implements ColumnSource {
    @Override
    public Stream<ColumnRef> hosts() {
      return Stream.of(column);
    }
  }

  /** A column of the lookup row that has this key in the cube's latest snapshot, or NULL. */
  record Lookup(CubeLookups lookups, Join join, List<ColumnSource> key, String column)
      implements ColumnSource {
    LatestLookup table() {
      return lookups.of(join.table().name()).orElseThrow();
    }

    @Override
    public Stream<ColumnRef> hosts() {
      return key.stream().flatMap(ColumnSource::hosts);
    }

    @Override
    public Stream<Measure> measures() {
      return key.stream().flatMap(ColumnSource::measures);
    }
  }

  /** The column that an EXTENDED_COLUMN measure carries beside its host. */
  record Extended(Measure measure, ColumnRef host) implements ColumnSource {
    @Override
    public Stream<ColumnRef> hosts() {
      return Stream.of(host);
    }

    @Override
    public Stream<Measure> measures() {
      return Stream.of(measure);
    }
  }

  /**
   * A measure's state in the cell. Where a scan expands cells, it is one entry of that: a TOP_N's
   * {@code part}th grouping column, or its sum after the last.
   */
  record Stored(Measure measure, int part) implements ColumnSource {

    @Override
    public Stream<Measure> measures() {
      return Stream.of(measure);
    }
  }
}
