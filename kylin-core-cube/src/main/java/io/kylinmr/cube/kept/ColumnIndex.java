package io.kylinmr.cube.kept;

import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of one column in each row group, without reading its chunks. It never changes. */
public final class ColumnIndex {
  private static final int BYTES_PER_GROUP = 120;

  /** What the index has of one chunk, besides its bounds. */
  record Entry(boolean hasNulls, long storedBytes, long filterBytes, long decodedBytes) {}

  private final ColumnRef column;
  private final ColumnVector min;
  private final ColumnVector max;
  private final List<Entry> entries = new ArrayList<>();
  private final List<@Nullable Dictionary> dictionaries = new ArrayList<>();
  private long memoryBytes;

  /** It must then be given all the groups, in order. */
  ColumnIndex(ColumnRef column, int groups) {
    this.column = column;
    min = new ColumnVector(column.type(), groups);
    max = new ColumnVector(column.type(), groups);
    memoryBytes = (long) BYTES_PER_GROUP * groups;
  }

  /** Adds the groups of a run from its stored index. */
  void addRun(int groups, ByteReader in) {
    Dictionary dictionary =
        in.readFlag() ? Dictionary.ofSorted(Compression.readValues(column.type(), in)) : null;
    int first = entries.size();
    for (int group = first; group < first + groups; group++) {
      entries.add(new Entry(in.readFlag(), in.readVarint(), in.readVarint(), in.readVarint()));
      dictionaries.add(dictionary);
      min.nulls()[group] = !in.readFlag();
      max.nulls()[group] = min.nulls()[group];
    }
    ValueList bounds = ValueList.read(column.type(), in);
    int next = 0;
    for (int group = first; group < first + groups; group++) {
      if (!min.nulls()[group]) {
        bounds.copyTo(next++, min, group);
        bounds.copyTo(next++, max, group);
      }
    }
    memoryBytes += bounds.memoryBytes() + (dictionary == null ? 0 : dictionary.memoryBytes());
  }

  /** Adds a group whose bounds the caller sets. */
  void add(Entry entry) {
    entries.add(entry);
    dictionaries.add(null);
  }

  /** With the type that it was stored as. */
  public ColumnRef column() {
    return column;
  }

  /**
   * A row for each group, which is NULL if all of that group's are. No value of the group is
   * smaller. Texts compare as unsigned bytes, and this one may be no whole text.
   */
  public ColumnVector min() {
    return min;
  }

  /** As {@link #min}. No value of the group is larger. */
  public ColumnVector max() {
    return max;
  }

  /** False only if the group has none. */
  public boolean hasNulls(int group) {
    return entries.get(group).hasNulls();
  }

  public long storedBytes(int group) {
    return entries.get(group).storedBytes();
  }

  /** About what the group's {@link Chunk} takes in memory. */
  public long decodedBytes(int group) {
    return entries.get(group).decodedBytes();
  }

  /** That of the group's chunk, if it has one. The groups of a run share it. */
  public @Nullable Dictionary dictionary(int group) {
    return dictionaries.get(group);
  }

  /** The size of all the groups' filters; 0 if none has any. */
  public long filterBytes() {
    return entries.stream().mapToLong(Entry::filterBytes).sum();
  }

  public long memoryBytes() {
    return memoryBytes;
  }
}
