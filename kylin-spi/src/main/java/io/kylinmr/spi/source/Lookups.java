package io.kylinmr.spi.source;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.encoding.Values;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes snapshots of lookup tables. */
public final class Lookups {
  private static final int HEAP_SHARES = 8;

  private Lookups() {}

  public static Snapshot read(Source source, FlatTable flat, Table lookup)
      throws IOException, InterruptedException {
    List<String> names =
        lookup.columns().stream().map(column -> lookup.name() + "." + column.name()).toList();
    Snapshot snapshot = new Snapshot(lookup);
    source.readLookup(
        flat,
        lookup,
        batch -> {
          FieldLimit.check(batch, names);
          snapshot.add(batch);
          checkSize(
              snapshot,
              flat.settings(),
              "Lookup table " + lookup.name() + " is",
              flat.model().aliases().stream().map(flat.model()::table).allMatch(Table::isInHive)
                  ? "Give its join \"kind\": \"FACT\" in the model"
                  : "Declare fewer of its columns, join it in a view");
        });
    return snapshot;
  }

  /** The rows that a cube keeps of keys that have left a lookup are held to a snapshot's limit. */
  public static void checkFormerRows(Snapshot former, Settings settings) {
    checkSize(
        former,
        settings,
        "The rows that the cube keeps of keys that have left " + former.table().name() + " are",
        "Refresh the whole cube at once, which forgets them");
  }

  /** The most that a snapshot may take. */
  public static long limitMb(Settings settings) {
    return Math.min(
        settings.get(BuildSettings.SNAPSHOT_MAX_MB),
        (Runtime.getRuntime().maxMemory() >> 20) / HEAP_SHARES);
  }

  private static void checkSize(Snapshot rows, Settings settings, String subject, String wayOut) {
    int allowedMb = settings.get(BuildSettings.SNAPSHOT_MAX_MB);
    long limitMb = limitMb(settings);
    if (rows.dataBytes() > limitMb << 20) {
      throw new InvalidInputException(
          "%s larger than %d MB, the limit for a snapshot. %s, or %s."
              .formatted(
                  subject,
                  limitMb,
                  wayOut,
                  limitMb < allowedMb
                      ? "give the server a larger heap"
                      : "raise " + BuildSettings.SNAPSHOT_MAX_MB.key()));
    }
  }

  /** Refuses a lookup that would have doubled fact rows. */
  public static void checkUniqueKeys(Snapshot snapshot, Join join) {
    List<String> key = join.primaryKey().stream().map(ColumnRef::name).toList();
    snapshot
        .duplicateKey(key)
        .ifPresent(
            row -> {
              throw repeatedKey(join, snapshot.row(row, key));
            });
  }

  public static InvalidInputException repeatedKey(Join join, List<? extends @Nullable Object> key) {
    return new InvalidInputException(
        "Lookup table %s has more than one row that joins on the key (%s) = %s, which would count fact rows twice. Remove the duplicates."
            .formatted(
                join.table().name(),
                join.primaryKey().stream().map(ColumnRef::name).collect(joining(", ")),
                Values.show(key)));
  }
}
