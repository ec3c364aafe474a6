package io.kylinmr.dist;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The soak's rows as they are at one moment, and questions about them with a plain group-by's
 * answers.
 */
record Visits(List<Visit> rows) {
  static final int SHOPS = 50;
  private static final int ROWS_PER_DAY = 3000;
  private static final int BUYERS = 500;
  private static final String FROM = " from visits join stores on shop = id where ";

  record Visit(LocalDate seen, int shop, String buyer, long cents) {
    String line() {
      return seen + "," + shop + "," + buyer + "," + cents;
    }
  }

  /** Some of the rows, grouped by one column. */
  record Question(
      String column, Function<Visit, Object> key, String condition, Predicate<Visit> passes) {
    String sql() {
      return "select %s, count(*), sum(cents), max(cents), count(distinct buyer)%s%s group by %1$s"
          .formatted(column, FROM, condition);
    }
  }

  static String cityOf(int shop) {
    return "city " + shop % 7;
  }

  /** Its constants vary without end, as those of a dashboard do. */
  static Question question(Random random) {
    int shop = random.nextInt(SHOPS);
    Set<String> buyers =
        random.ints(40, 0, BUYERS).mapToObj(buyer -> "b" + buyer).collect(Collectors.toSet());
    String listed = buyers.stream().collect(joining("', '", "('", "')"));
    int offset = random.nextInt(1_000_000);
    Map.Entry<String, Predicate<Visit>> filter =
        switch (random.nextInt(6)) {
          case 0 -> Map.entry("shop <= " + shop, visit -> visit.shop <= shop);
          case 1 ->
              Map.entry(
                  "city = '" + cityOf(shop) + "'",
                  visit -> cityOf(visit.shop).equals(cityOf(shop)));
          case 2 -> Map.entry("buyer in " + listed, visit -> buyers.contains(visit.buyer));
          case 3 ->
              Map.entry("lower(buyer) not in " + listed, visit -> !buyers.contains(visit.buyer));
          // Only kept rows can answer this.
          case 4 -> Map.entry("cents > " + offset / 10, visit -> visit.cents > offset / 10);
          default ->
              Map.entry(
                  "mod(shop + " + offset + ", 3) = 0", visit -> (visit.shop + offset) % 3 == 0);
        };
    Map.Entry<String, Function<Visit, Object>> group =
        switch (random.nextInt(3)) {
          case 0 -> Map.entry("seen", Visit::seen);
          case 1 -> Map.entry("shop", Visit::shop);
          default -> Map.entry("city", visit -> cityOf(visit.shop));
        };
    return new Question(group.getKey(), group.getValue(), filter.getKey(), filter.getValue());
  }

  List<List<String>> answer(Question question) {
    List<List<String>> answer = new ArrayList<>();
    rows.stream()
        .filter(question.passes)
        .collect(Collectors.groupingBy(question.key))
        .forEach(
            (key, group) -> {
              LongSummaryStatistics cents =
                  group.stream().mapToLong(Visit::cents).summaryStatistics();
              long buyers = group.stream().map(Visit::buyer).distinct().count();
              answer.add(
                  Stream.of(key, cents.getCount(), cents.getSum(), cents.getMax(), buyers)
                      .map(Object::toString)
                      .toList());
            });
    return answer;
  }

  Visits without(LocalDate start, LocalDate end) {
    return new Visits(
        rows.stream().filter(row -> row.seen.isBefore(start) || !row.seen.isBefore(end)).toList());
  }

  /** With new rows in place of any that the day had. */
  Visits withNew(LocalDate day, Random random) {
    Stream<Visit> fresh =
        Stream.generate(
                () ->
                    new Visit(
                        day,
                        random.nextInt(SHOPS),
                        "b" + random.nextInt(BUYERS),
                        random.nextInt(100_000)))
            .limit(ROWS_PER_DAY);
    return new Visits(Stream.concat(without(day, day.plusDays(1)).rows.stream(), fresh).toList());
  }
}
