package io.kylinmr.service.backup;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What makes a folder a complete backup.
 *
 * @param id random, so that an interrupted restore knows its own backup again
 * @param files all but the manifest, by their paths in the backup
 */
record Manifest(String id, long takenAt, SortedMap<String, Checksum> files) {
  static final String FILE = "manifest.json";
  static final String METADATA = "metadata";
  static final String SEGMENTS = "segments";
  static final String TABLES = "tables";

  /** Version 1 had no tables. */
  static final Json<Manifest> FORMAT =
      new Json<>("backup", 2, Manifest.class, List.of(withoutTables -> {}));

  private static final Pattern DESCRIPTION = Pattern.compile(TABLES + "/([^/]+)/table\\.json");

  record Checksum(long bytes, String sha256) {
    static Checksum of(Path file) throws IOException {
      try (HashingInputStream in =
          new HashingInputStream(Hashing.sha256(), Files.newInputStream(file))) {
        return new Checksum(ByteStreams.exhaust(in), in.hash().toString());
      }
    }
  }

  static String blocksOf(String segmentId) {
    return SEGMENTS + "/" + segmentId + "/blocks.bin";
  }

  /** With a slash at the end. */
  static String filesOf(String segmentId) {
    return SEGMENTS + "/" + segmentId + "/files/";
  }

  /** With a slash at the end. */
  static String filesOf(TableName table) {
    return TABLES + "/" + table + "/files/";
  }

  static String descriptionOf(TableName table) {
    return TABLES + "/" + table + "/table.json";
  }

  List<TableName> tables() {
    return files.keySet().stream()
        .map(DESCRIPTION::matcher)
        .filter(Matcher::matches)
        .map(path -> TableName.parse(path.group(1)))
        .toList();
  }

  long bytes() {
    return files.values().stream().mapToLong(Checksum::bytes).sum();
  }
}
