package io.kylinmr.server.lifecycle;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The tables VISITS and SHOPS at one time. {@code edition} counts the changes to VISITS. */
record SourceData(List<Visit> visits, Map<Long, String> shops, int edition) {
  private static final int SHOPS = 4;

  SourceData(List<Visit> visits, Map<Long, String> shops) {
    this(visits, shops, 0);
  }

  /** {@code channel} and {@code who} may be null. */
  record Visit(int day, long shop, String channel, String who, long v) {}

  static SourceData random(Random random) {
    SourceData source = new SourceData(List.of(), Map.of());
    for (int day = Days.ALL.from(); day < Days.ALL.to(); day++) {
      source = source.withNewRows(new Days(day, day + 1), random);
    }
    if (random.nextBoolean()) {
      source = source.withNewRows(Days.UNDATED, random);
    }
    for (long shop = 0; shop < SHOPS; shop++) {
      source = source.withShop(shop, random.nextInt(8) == 0 ? null : "shop" + shop);
    }
    return source;
  }

  /** Late and corrected rows: some of these days' rows go, and others come. */
  SourceData withNewRows(Days days, Random random) {
    List<Visit> rows = new ArrayList<>(visits);
    rows.removeIf(visit -> days.has(visit.day()) && random.nextInt(3) == 0);
    for (int more = random.nextInt(4 * days.length()); more > 0; more--) {
      int who = random.nextInt(9);
      rows.add(
          new Visit(
              random.nextInt(days.from(), days.to()),
              random.nextInt(SHOPS),
              Arrays.asList("web", "till", null).get(random.nextInt(3)),
              who == 0 ? null : "user" + who,
              random.nextInt(1000)));
    }
    return new SourceData(List.copyOf(rows), shops, edition + 1);
  }

  /** These days have expired, or have not landed yet. */
  SourceData without(Days days) {
    return new SourceData(
        visits.stream().filter(visit -> !days.has(visit.day())).toList(), shops, edition + 1);
  }

  List<Visit> visitsIn(Days days) {
    return visits.stream().filter(visit -> days.has(visit.day())).toList();
  }

  /** A shop opens, closes or gets another name. */
  SourceData withChangedShop(Random random) {
    return withShop(
        random.nextInt(SHOPS), random.nextInt(3) == 0 ? null : "name" + random.nextInt(100));
  }

  private SourceData withShop(long id, String name) {
    Map<Long, String> changed = new TreeMap<>(shops);
    changed.compute(id, (same, old) -> name);
    return new SourceData(visits, changed, edition);
  }
}
