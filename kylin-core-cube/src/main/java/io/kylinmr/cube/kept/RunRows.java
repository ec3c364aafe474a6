package io.kylinmr.cube.kept;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.model.ColumnRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Reads kept rows from the blocks of their runs. */
final class RunRows implements SegmentRows {
  /** Gives the blocks with these row keys, in this order. */
  @FunctionalInterface
  interface Fetcher {
    List<Block> fetch(List<byte[]> rowKeys) throws IOException;
  }

  /** A row group, by its number within its run. */
  private record Group(RowRun run, int number) {}

  private final List<ColumnRef> columns;
  private final List<RowRun> runs;
  private final Fetcher storage;
  private final List<Group> groups = new ArrayList<>();

  RunRows(List<ColumnRef> columns, List<RowRun> runs, Fetcher storage) {
    this.columns = columns;
    this.runs = runs;
    this.storage = storage;
    for (RowRun run : runs) {
      IntStream.range(0, run.groups()).forEach(number -> groups.add(new Group(run, number)));
    }
  }

  @Override
  public int groupCount() {
    return groups.size();
  }

  @Override
  public int rowsIn(int group) {
    return groups.get(group).run().rowsIn(groups.get(group).number());
  }

  @Override
  public ColumnIndex index(ColumnRef column) throws IOException {
    ColumnIndex index = new ColumnIndex(columns.get(placeOf(column)), groups.size());
    List<Block> blocks = ofEachRun(column, RowRun.INDEX_SLOT);
    for (int run = 0; run < runs.size(); run++) {
      index.addRun(runs.get(run).groups(), blocks.get(run).content());
    }
    return index;
  }

  @Override
  public List<ValueFilter> filters(ColumnIndex column) throws IOException {
    if (column.filterBytes() == 0) {
      return Collections.nCopies(groups.size(), ValueFilter.NONE);
    }
    List<ValueFilter> filters = new ArrayList<>();
    List<Block> blocks = ofEachRun(column.column(), RowRun.FILTERS_SLOT);
    for (int run = 0; run < runs.size(); run++) {
      ByteReader in = blocks.get(run).content();
      for (int group = 0; group < runs.get(run).groups(); group++) {
        filters.add(ValueFilter.read(in));
      }
    }
    return filters;
  }

  private List<Block> ofEachRun(ColumnRef column, int slot) throws IOException {
    int place = placeOf(column);
    return fetch(runs.stream().map(run -> run.rowKey(place, slot)).toList());
  }

  @Override
  public List<Chunk> read(List<Part> parts) throws IOException {
    List<Block> blocks = fetch(parts.stream().map(this::rowKey).toList());
    long[] scratch = new long[parts.stream().mapToInt(it -> rowsIn(it.group())).max().orElse(0)];
    List<Chunk> chunks = new ArrayList<>();
    for (Part part : parts) {
      chunks.add(
          Chunk.read(
              part.column().column().type(),
              rowsIn(part.group()),
              part.column().dictionary(part.group()),
              blocks.get(chunks.size()).content(),
              scratch));
    }
    return chunks;
  }

  private List<Block> fetch(List<byte[]> rowKeys) throws IOException {
    return rowKeys.isEmpty() ? List.of() : storage.fetch(rowKeys);
  }

  private byte[] rowKey(Part part) {
    Group group = groups.get(part.group());
    return group
        .run()
        .rowKey(placeOf(part.column().column()), RowRun.FIRST_CHUNK_SLOT + group.number());
  }

  private int placeOf(ColumnRef column) {
    return Objects.checkIndex(Iterables.indexOf(columns, column::isNamedAs), columns.size());
  }
}
