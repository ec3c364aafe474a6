package io.kylinmr.bench;

import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A flat table and its cube, in terms that every contender can follow.
 *
 * @param dimensions in the order of the row key, and the first columns of the file
 * @param facts the other columns
 * @param mandatory dimensions that every cuboid has
 * @param joint groups of dimensions that a cuboid has all of, or none
 */
public record Shape(
    List<Column> dimensions,
    List<Column> facts,
    List<Measure> measures,
    List<String> mandatory,
    List<List<String>> joint) {
  /** How the files, like Hive's, write NULL. */
  public static final String NULL = "\\N";

  /** How many keys a TOP_N measure is asked for. */
  public static final int TOP = 100;

  /** Its type is one that Hive and DuckDB spell alike. */
  public record Column(String name, String type) {
    public boolean isText() {
      return type.equals("string");
    }
  }

  /** What a measure computes, and how far its total may be from the exact one, as a fraction. */
  public enum Kind {
    COUNT(0),
    SUM(0),
    MAX(0),
    DISTINCT(0),
    /** Twice the standard error of one cell. */
    APPROXIMATE_DISTINCT(0.033),
    /** Apache Kylin adds these up as doubles. */
    TOP_N(1e-6);

    final double tolerance;

    Kind(double tolerance) {
      this.tolerance = tolerance;
    }
  }

  /** TOP_N takes the column to add up, and then the key. */
  public record Measure(Kind kind, List<String> columns) {
    static Measure of(Kind kind, String... columns) {
      return new Measure(kind, List.of(columns));
    }
  }

  /** Reads "name type, name type", where a column without a type is text. */
  static List<Column> columns(String list) {
    return Pattern.compile(", ")
        .splitAsStream(list)
        .map(column -> column.split(" ", -1))
        .map(words -> new Column(words[0], words.length > 1 ? words[1] : "string"))
        .toList();
  }

  public List<Column> columns() {
    return Stream.concat(dimensions.stream(), facts.stream()).toList();
  }

  public List<String> dimensionNames() {
    return dimensions.stream().map(Column::name).toList();
  }

  /**
   * The dimensions of each cuboid, every parent before its children. As in Kylin, none has only the
   * mandatory ones.
   */
  List<List<String>> cuboids() {
    List<String> names = dimensionNames();
    return IntStream.iterate((1 << names.size()) - 1, id -> id > 0, id -> id - 1)
        .mapToObj(
            id -> names.stream().filter(name -> ((id >> names.indexOf(name)) & 1) != 0).toList())
        .filter(cuboid -> cuboid.containsAll(mandatory) && cuboid.size() > mandatory.size())
        .filter(
            cuboid ->
                joint.stream()
                    .allMatch(
                        group -> cuboid.containsAll(group) || Collections.disjoint(cuboid, group)))
        .toList();
  }
}
