package io.kylinmr.query.fuzz;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.query.testing.Warehouse;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One seed's model and cubes, built in a warehouse. */
record World(long seed, Star star, List<Design> cubes, int segments, boolean keepsRows) {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  static World build(long seed, boolean keepsRows, Warehouse warehouse) throws Exception {
    Dice dice = new Dice(seed);
    Star star = RandomStars.generate(dice);
    List<Design> cubes =
        new ArrayList<>(List.of(RandomDesigns.generate(dice, star, "first", keepsRows)));
    if (dice.percent(30)) {
      cubes.add(RandomDesigns.generate(dice, star, "second", false));
    }
    List<? extends Extent> ranges =
        star.partition() == null ? List.of(Untimed.WHOLE) : ranges(dice, star);
    World world = new World(seed, star, cubes, ranges.size(), keepsRows);
    warehouse.sql(star.script());
    if (seed % 3 > 0) {
      warehouse.define(world.definitions().get(0));
      cubes.set(0, new RandomComputed(new Dice(seed, -1), star, warehouse).addTo(cubes.get(0)));
    }
    warehouse.define(world.definitions().toArray(String[]::new));
    for (Design cube : cubes) {
      for (Extent range : dice.shuffled(ranges)) {
        warehouse.build(
            cube.name(), range, Warehouse.layout(dice.of(1, 3, 8, 40, 4096), dice.of(1, 3, 5)));
      }
    }
    return world;
  }

  /** They cover every row. Cuts fall on days that have rows, and on others. */
  private static List<TimeRange> ranges(Dice dice, Star star) {
    long first = RandomColumns.FIRST_DAY.toEpochDay();
    TreeSet<Long> days = new TreeSet<>(List.of(first, first + RandomColumns.DAYS));
    for (int cuts = dice.of(0, 1, 2, 3, 5); cuts > 0; cuts--) {
      days.add(
          dice.percent(60)
              ? dayOf(dice.pick(star.partition().column().samples()))
              : first + dice.between(1, RandomColumns.DAYS));
    }
    return days.headSet(days.last()).stream()
        .map(day -> new TimeRange(day * DAY_MILLIS, days.higher(day) * DAY_MILLIS))
        .toList();
  }

  private static long dayOf(Object partitionValue) {
    if (partitionValue instanceof Long millis && millis > DAY_MILLIS) {
      return millis / DAY_MILLIS;
    }
    String digits = partitionValue.toString().replace("-", "").substring(0, 8);
    return LocalDate.parse(digits, DateTimeFormatter.BASIC_ISO_DATE).toEpochDay();
  }

  List<String> definitions() {
    Map<String, Object> model = star.definition();
    model.put(
        "computed_columns",
        cubes.get(0).computed().stream()
            .filter(column -> column.name() != null)
            .map(column -> Map.of("columnName", column.name(), "expression", column.sql()))
            .toList());
    return Stream.concat(Stream.of(model), cubes.stream().map(Design::definition))
        .map(definition -> new ObjectMapper().valueToTree(definition).toString())
        .toList();
  }

  /** The variants of one shape differ only in their constants. */
  Draft.Query query(int shape, int variant) {
    Draft draft = new Draft(new Dice(seed, shape), new Dice(seed, shape, variant), keepsRows);
    draft.uses(segments == 1 ? Feature.ONE_SEGMENT : Feature.SEVERAL_SEGMENTS);
    return RandomQueries.generate(draft, star, cubes);
  }
}
