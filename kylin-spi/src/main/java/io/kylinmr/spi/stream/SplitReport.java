package io.kylinmr.spi.stream;

import io.kylinmr.cube.segment.EventTimes;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * What tasks found in the offsets that they read, besides the rows themselves.
 *
 * @param kept the first of the bad messages
 */
public record SplitReport(
    long offsets, long rows, EventTimes times, long bad, List<BadMessage> kept) {
  public static final SplitReport NONE = new SplitReport(0, 0, EventTimes.NONE, 0, List.of());

  static final String FOLDER = "stream-reports";
  private static final Json<SplitReport> FORMAT = new Json<>("stream-report", 1, SplitReport.class);

  /** Attempts at one split may run at once, so each has a file of its own. */
  void write(Folder reports, int partition, long start) throws IOException {
    reports.writeJson(
        String.format(Locale.ROOT, "%06d-%019d_%s.json", partition, start, UUID.randomUUID()),
        FORMAT,
        this);
  }

  /** Removes those of an earlier job, whose splits may have been cut otherwise. */
  public static void clear(SharedFolder work) throws IOException {
    work.child(FOLDER).delete();
  }

  /** One whole report for each split that has one, added up. */
  public static SplitReport sumOf(SharedFolder work) throws IOException {
    SharedFolder reports = work.child(FOLDER);
    Set<String> splits = new HashSet<>();
    SplitReport sum = NONE;
    for (String name : reports.list("")) {
      String split = name.substring(0, Math.max(0, name.indexOf('_')));
      try {
        if (!splits.contains(split)) {
          sum = sum.plus(reports.readJson(name, FORMAT));
          splits.add(split);
        }
      } catch (IOException torn) {
        LoggerFactory.getLogger(SplitReport.class).info("Left by a killed task: {}", name, torn);
      }
    }
    return sum;
  }

  private SplitReport plus(SplitReport other) {
    return new SplitReport(
        offsets + other.offsets,
        rows + other.rows,
        times.plus(other.times),
        bad + other.bad,
        Stream.concat(kept.stream(), other.kept.stream()).limit(BadMessage.MOST_KEPT).toList());
  }
}
