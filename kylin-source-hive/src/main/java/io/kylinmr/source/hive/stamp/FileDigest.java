package io.kylinmr.source.hive.stamp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.hive.files.TableFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** The files and views behind one table for one range. Its hashes do not depend on their order. */
public final class FileDigest {
  private static final long MAX_BYTES_TO_READ = 32 << 20;

  /** A file, the table and partition that it is in, and a hash of all that is listed of it. */
  record Entry(TableFiles owner, TableFiles.Part part, DataFile file, long hash) {
    static Entry of(TableFiles owner, TableFiles.Part part, DataFile file) {
      return new Entry(
          owner,
          part,
          file,
          hashOf(
                  owner.described().name(),
                  part.name(),
                  file.name(),
                  file.status().getLen(),
                  file.status().getModificationTime())
              + markOf(file));
    }

    String table() {
      return owner.described().name().toString();
    }

    String partition() {
      return part.name();
    }
  }

  private final boolean lookup;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, List<String>> partitions = new TreeMap<>();
  private final SetMultimap<String, String> partitionsOutOfRange = HashMultimap.create();
  private long views;
  private long listed;
  private long outOfRange;
  private long bytes;
  private @Nullable String content;

  FileDigest(boolean lookup) {
    this.lookup = lookup;
  }

  /** A partition's files come one after another. */
  void add(Entry entry) {
    listed += entry.hash();
    bytes += entry.file().status().getLen();
    entries.add(entry);
    if (!entry.partition().isEmpty()) {
      List<String> names = partitions.computeIfAbsent(entry.table(), table -> new ArrayList<>());
      if (!entry.partition().equals(Iterables.getLast(names, ""))) {
        names.add(entry.partition());
      }
    }
  }

  /** A Parquet file whose footer rules out the range. Stamps up to release 0.2.0 counted those. */
  void addOutOfRange(Entry entry) {
    outOfRange += entry.hash();
    partitionsOutOfRange.put(entry.table(), entry.partition());
  }

  /** Whether a stamp's hash is that of these files. */
  boolean hasListing(String hash) {
    return hash.equals(hashOfListing())
        || hash.equals(Long.toHexString(views + listed + outOfRange));
  }

  /** A table's partitions that a stamp of any release would name. */
  Set<String> partitionsOf(String table) {
    return Sets.union(
        Set.copyOf(partitions.getOrDefault(table, List.of())), partitionsOutOfRange.get(table));
  }

  void addView(String text) {
    views += hashOf(text);
  }

  List<TableFiles.PartFile> filesOf(TableFiles table) {
    return entries.stream()
        .filter(entry -> entry.owner().equals(table))
        .map(entry -> new TableFiles.PartFile(entry.part(), entry.file()))
        .toList();
  }

  public boolean isEmpty() {
    return bytes == 0;
  }

  String hashOfListing() {
    return Long.toHexString(views + listed);
  }

  /** Reads the files of a small lookup, whose names and times do not count. Null for others. */
  @Nullable String hashOfContent(Configuration conf) throws IOException {
    if (content == null && isSmallLookup()) {
      long sum = views;
      for (Entry entry : entries) {
        sum += hashOf(entry.table(), entry.partition(), entry.file().hashOfBytes(conf));
        sum += markOf(entry.file());
      }
      content = Long.toHexString(sum);
    }
    return content;
  }

  /** The partitions that have files, by table. */
  Map<String, List<String>> partitions() {
    return partitions;
  }

  private boolean isSmallLookup() {
    return lookup && bytes <= MAX_BYTES_TO_READ;
  }

  /** Release 0.1.0 stamped files in subfolders without reading them, so its stamps must differ. */
  private static long markOf(DataFile file) {
    return file.isInSubfolder() ? 1 : 0;
  }

  private static long hashOf(Object... fields) {
    return Hashing.murmur3_128().hashString(Joiner.on('\0').join(fields), UTF_8).asLong();
  }
}
