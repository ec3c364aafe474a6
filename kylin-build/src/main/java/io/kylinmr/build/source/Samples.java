package io.kylinmr.build.source;

import io.kylinmr.cube.encoding.Values;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.source.SourceSample;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.source.TextResult;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Looks at the rows of models that are not all Hive's, for the people who design cubes. */
record Samples(Sources sources) {
  /** Asks the source for this many times more, where joins and a filter leave too few. */
  private static final int GROWTH = 10;

  /** Holds each row with a chance that it halves whenever it has too many. */
  private static final class Reservoir {
    private final SplittableRandom random = new SplittableRandom(0);
    private final List<List<@Nullable Object>> rows = new ArrayList<>();
    private double chance = 1;

    void add(RowBatch batch, int wanted) {
      for (int row = 0; row < batch.size(); row++) {
        if (random.nextDouble() < chance) {
          rows.add(JoinedRows.rowOf(batch, row));
        }
        if (rows.size() >= 2L * wanted) {
          chance /= 2;
          rows.removeIf(any -> random.nextBoolean());
        }
      }
    }
  }

  SourceSample take(FlatTable table, int wanted) throws IOException, InterruptedException {
    try (Closeable ignored = sources.freeze(table)) {
      JoinedRows joined = sources.joined(table);
      for (long asked = wanted; ; asked *= GROWTH) {
        Reservoir held = new Reservoir();
        double chance =
            sources
                .of(table.model().fact())
                .sample(joined.scan(), asked, joined.into(batch -> held.add(batch, wanted)));
        if (chance == 1 || held.rows.size() >= wanted / 3) {
          return new SourceSample(held.rows, chance * held.chance);
        }
      }
    } finally {
      sources.drop(table);
    }
  }

  /** A key that is too large for a snapshot is no lookup's, and so counts as repeated. */
  boolean isUnique(FlatTable key) throws IOException, InterruptedException {
    TableScan scan = TableScan.ofFacts(key);
    Snapshot snapshot = new Snapshot(scan.table());
    long mostBytes = Lookups.limitMb(key.settings()) << 20;
    sources
        .of(scan.table())
        .read(
            scan.limitedTo(mostBytes / Integer.BYTES + 1),
            batch -> {
              if (snapshot.dataBytes() <= mostBytes) {
                snapshot.add(batch);
              }
            });
    return snapshot.dataBytes() <= mostBytes
        && snapshot.rowCount() <= mostBytes / Integer.BYTES
        && snapshot.duplicateKey(scan.names()).isEmpty();
  }

  TextResult firstRows(Table table, int limit) throws IOException, InterruptedException {
    TableScan scan =
        TableScan.ofAll(UUID.randomUUID().toString(), table, Settings.DEFAULTS)
            .limitedTo(limit + 1L);
    List<List<@Nullable String>> rows = new ArrayList<>();
    sources
        .of(table)
        .read(
            scan,
            batch -> {
              for (int row = 0; row < batch.size() && rows.size() <= limit; row++) {
                List<@Nullable String> texts = new ArrayList<>();
                JoinedRows.rowOf(batch, row).forEach(value -> texts.add(text(value)));
                rows.add(texts);
              }
            });
    return new TextResult(
        scan.names(), rows.subList(0, Math.min(limit, rows.size())), rows.size() > limit);
  }

  static @Nullable String text(@Nullable Object value) {
    return value == null || value instanceof String ? (String) value : Values.show(value);
  }
}
