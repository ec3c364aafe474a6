package io.kylinmr.query.fuzz;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What is known of one query while it is written. Its shape and its constants come from different
 * dice, so that a shape can be asked again with other constants, as dashboards do.
 */
final class Draft {
  private static final Pattern PARAMETER = Pattern.compile("‹(\\d+)›");

  /**
   * A finished query.
   *
   * @param doubts why no cube may be able to answer it; if there are none, one must
   */
  record Query(
      String sql,
      List<Object> parameters,
      String duckDbSql,
      boolean ordered,
      Set<Feature> features,
      Set<String> doubts) {}

  final Dice dice;
  final Dice constants;
  private final boolean plain;
  private final boolean daring;
  private final boolean keepsRows;

  /** Whether it uses the model's columns freely, as only kept rows allow. */
  final boolean needsRows;

  private final Set<Feature> features = EnumSet.noneOf(Feature.class);
  private final Map<String, Feature> featureOfText = new HashMap<>();
  private final Set<String> doubts = new TreeSet<>();
  private final List<Object> parameters = new ArrayList<>();
  private int names;

  Draft(Dice dice, Dice constants, boolean keepsRows) {
    this.keepsRows = keepsRows;
    this.dice = dice;
    this.constants = constants;
    plain = dice.percent(40);
    daring = dice.percent(keepsRows ? 70 : 15);
    needsRows = keepsRows && dice.percent(65);
  }

  /** How deep to nest. Many queries are as plain as a dashboard's, which take the fast paths. */
  int depth() {
    return plain ? 0 : dice.of(0, 0, 0, 1, 1, 2);
  }

  void uses(Feature feature) {
    features.add(feature);
  }

  /** The feature counts only if this text ends up in the query. */
  String with(Feature feature, String sql) {
    featureOfText.put(sql, feature);
    return sql;
  }

  Term with(Feature feature, Term term) {
    with(feature, term.sql());
    return term;
  }

  /** Whether to write something that cuboids may be unable to answer, and kept rows must. */
  boolean dares(int percent, String doubt) {
    boolean dares = daring && dice.percent(percent);
    if (dares && !keepsRows) {
      doubts.add(doubt);
    }
    return dares;
  }

  /** Whether to ask about rows that the model may leave out, so that no cube has them. */
  boolean daresOtherRows(int percent, String doubt) {
    return !keepsRows && dares(percent, doubt);
  }

  String newName(String prefix) {
    return prefix + names++;
  }

  String parameter(Object value) {
    parameters.add(value);
    String marker = "‹" + (parameters.size() - 1) + "›";
    return with(Feature.PARAMETER, Spelling.differs(marker, "%s", Spelling.literal(value)));
  }

  Query finish(String sql, boolean ordered) {
    featureOfText.forEach(
        (text, feature) -> {
          if (sql.contains(text)) {
            uses(feature);
          }
        });
    Matcher markers = PARAMETER.matcher(Spelling.ours(sql));
    List<Object> inOrder =
        markers.results().map(found -> parameters.get(Integer.parseInt(found.group(1)))).toList();
    return new Query(
        markers.replaceAll("?"), inOrder, Spelling.duckDb(sql), ordered, features, doubts);
  }
}
