package io.kylinmr.cube.tail;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.Recoder;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.metadata.model.OffsetRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The messages between two cuts of a live tail. It never changes. */
public final class TailSegment {
  private static final long BYTES_PER_COLUMN = 1000;

  /** Encoding rows leaves a hash index on each dictionary. */
  private static final long INDEX_BYTES_PER_VALUE = 26;

  private final TailRecipe recipe;
  private final TailCounts counts;
  private final CellSchema schema;
  private final @Nullable Cells base;
  private final TailRows rows;
  private final long memoryBytes;
  private final Segment segment;

  /** {@code base} is null if there are no rows. */
  TailSegment(
      TailRecipe recipe,
      OffsetRange offsets,
      TailCounts counts,
      CellSchema schema,
      @Nullable Cells base,
      TailRows rows) {
    this.recipe = recipe;
    this.counts = counts;
    this.schema = schema;
    this.base = base;
    this.rows = rows;
    long bytes = rows.memoryBytes() + (base == null ? 0 : base.memoryBytes());
    for (ColumnCodec codec : schema.codecs()) {
      bytes += BYTES_PER_COLUMN;
      if (codec instanceof DictionaryCodec listed) {
        Dictionary values = listed.dictionary().get();
        bytes += values.memoryBytes() + INDEX_BYTES_PER_VALUE * values.size();
      }
    }
    memoryBytes = bytes;
    Segment.Contents contents =
        new Segment.Contents(
            recipe.fingerprint(),
            "",
            BuildMethod.INMEM,
            0,
            0,
            counts.rows(),
            0,
            counts.factRows(),
            0,
            counts.droppedByJoin(),
            base == null ? 0 : base.size(),
            bytes,
            List.of(),
            counts.messages());
    segment = new Segment(UUID.randomUUID().toString(), offsets, "", 0, contents);
  }

  /** One segment of some that follow each other, and have one recipe. */
  public static TailSegment merged(List<TailSegment> parts) throws IOException {
    TailRecipe recipe = parts.get(0).recipe;
    CubeDefinition definition = recipe.definition();
    List<TailSegment> withRows = parts.stream().filter(part -> part.base != null).toList();
    DictionaryBudget budget = DictionaryBudget.inServer();
    List<ColumnCodec> codecs = new ArrayList<>();
    for (int column = 0; column < definition.keyColumns().size(); column++) {
      DistinctValues union =
          new DistinctValues(
              definition.keyColumns().get(column), definition.model().partitioning());
      for (TailSegment part : withRows) {
        union.addStored(part.schema.codecs().get(column), budget);
      }
      codecs.add(union.toCodec(budget));
    }
    CellSchema schema = new CellSchema(definition, codecs);
    List<Cells> cells = withRows.stream().map(part -> part.baseUnder(schema)).toList();
    return new TailSegment(
        recipe,
        new OffsetRange(
            parts.get(0).offsets().start(), parts.get(parts.size() - 1).offsets().end()),
        parts.stream().map(TailSegment::counts).reduce(TailCounts.NONE, TailCounts::plus),
        schema,
        cells.isEmpty() ? null : Cells.concat(cells).aggregate(),
        TailRows.merged(recipe, parts.stream().map(part -> part.rows).toList()));
  }

  private Cells baseUnder(CellSchema wider) {
    Cells own = requireNonNull(base);
    long cuboid = schema.definition().cuboids().base();
    Recoder recoder = new Recoder();
    List<MeasureColumn> measures =
        IntStream.range(0, own.measures().size())
            .mapToObj(m -> wider.measures().get(m).adopt(own.measure(m), recoder))
            .toList();
    return new Cells(recoder.keys(own.keys(), schema.key(cuboid), wider.key(cuboid)), measures);
  }

  /** As a cube's state would describe it. It has no table, no job and no files. */
  public Segment segment() {
    return segment;
  }

  public OffsetRange offsets() {
    return segment.offsets();
  }

  public TailRecipe recipe() {
    return recipe;
  }

  public TailCounts counts() {
    return counts;
  }

  public CellSchema schema() {
    return schema;
  }

  /** The base cuboid, in order; null if there are no rows. TOP_N lists are whole. */
  public @Nullable Cells base() {
    return base;
  }

  /** Of a cube that keeps some. */
  public SegmentRows keptRows() {
    return rows.open(schema.definition().rowColumns());
  }

  TailRows rows() {
    return rows;
  }

  public long memoryBytes() {
    return memoryBytes;
  }
}
