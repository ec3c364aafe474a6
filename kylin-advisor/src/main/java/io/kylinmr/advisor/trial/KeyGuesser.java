package io.kylinmr.advisor.trial;

import com.google.common.base.Splitter;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.SampledColumn;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.JoinKeys;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Guesses how one more table joins a model, by the columns' names and by their values. */
public record KeyGuesser(Model model, Table table, Sampler sampler) {
  /** Many tables have such a column, each with a meaning of its own. */
  private static final Pattern GENERIC = Pattern.compile("ID|KEY|PK|UUID|CODE|NO|NUMBER|NAME");

  /** A column of the model, and the name of the table's column that it would equal. */
  public record Pair(ColumnRef foreign, String primary) {}

  /** How well a pair's names fit, and the least share of the rows that must then match. */
  private enum Names {
    UNRELATED(0, 0.9),
    /** BUYER_ID and ID. */
    SAME_ENDING(1, 0.5),
    /** STORE and NUMBER, for the table STORES. */
    OF_THE_TABLE(2, 0.1),
    /** L_PARTKEY and P_PARTKEY. */
    SAME(3, 0),
    /** STORE_ID and ID or STORE_ID, for the table STORES. */
    OF_THE_TABLES_KEY(4, 0);

    final int points;
    final double leastShare;

    Names(int points, double leastShare) {
      this.points = points;
      this.leastShare = leastShare;
    }

    /** Such a pair may be the key even if it repeats, which the user is then told. */
    boolean convince() {
      return leastShare == 0;
    }
  }

  private record Candidate(Pair pair, Names names, boolean unique, double score) {}

  /** The key's columns; none if nothing is likely enough. */
  public List<Pair> guess() throws IOException, InterruptedException {
    RowSample own = sampleOf(table);
    Map<ColumnRef, Map<String, Integer>> keys = new HashMap<>();
    List<ColumnRef> primaries = keyLike(table);
    primaries.forEach(column -> keys.put(column, rowsByValue(own.column(column))));
    List<Candidate> candidates = new ArrayList<>();
    for (String alias : model.aliases()) {
      RowSample rows = sampleOf(model.table(alias));
      for (ColumnRef column : keyLike(model.table(alias))) {
        ColumnRef foreign = new ColumnRef(alias, column.name(), column.type());
        Map<String, Integer> values = rowsByValue(rows.column(column));
        for (ColumnRef primary : primaries) {
          if (isFree(foreign) && JoinKeys.faultOf(foreign, primary).isEmpty()) {
            Pair pair = new Pair(foreign, primary.name());
            weigh(pair, values, keys.getOrDefault(primary, Map.of()), own, candidates);
          }
        }
      }
    }
    return candidates.stream()
        .max(Comparator.comparingDouble(Candidate::score))
        .map(best -> best.unique() ? List.of(best.pair()) : composite(best, candidates, own))
        .orElse(List.of());
  }

  /** A table that is joined a second time plays another role, and hangs from neither join. */
  private boolean isFree(ColumnRef foreign) {
    return model.joins().stream()
        .filter(join -> join.table().equals(table))
        .noneMatch(
            join -> join.foreignKey().contains(foreign) || join.alias().equals(foreign.alias()));
  }

  private void weigh(
      Pair pair,
      Map<String, Integer> values,
      Map<String, Integer> keys,
      RowSample own,
      List<Candidate> candidates) {
    Names names = namesOf(pair);
    boolean unique = keys.values().stream().allMatch(rows -> rows == 1);
    boolean isItself =
        model.table(pair.foreign().alias()).equals(table)
            && pair.foreign().name().equals(pair.primary());
    if (isItself || (!unique && !names.convince())) {
      return;
    }
    double rows = 0;
    double matched = 0;
    double met = 0;
    for (Map.Entry<String, Integer> value : values.entrySet()) {
      rows += value.getValue();
      if (keys.containsKey(value.getKey())) {
        matched += value.getValue();
        met++;
      }
    }
    // A sample of the table has only its share of the keys.
    double scale = own.sourceRows() / Math.max(1, own.size());
    double share = Math.min(1, scale * matched / Math.max(1, rows));
    // Any column of small numbers matches a table's ids, but meets few of them.
    double reach = met / Math.max(1, keys.size());
    if (share >= names.leastShare && (names != Names.UNRELATED || reach >= 0.5)) {
      double score = names.points + 4 * share + reach / 2 + (unique ? 1 : 0);
      candidates.add(new Candidate(pair, names, unique, score));
    }
  }

  /** All the columns that the two tables share, if together they make the key unique. */
  private List<Pair> composite(Candidate best, List<Candidate> all, RowSample own) {
    List<Pair> pairs =
        all.stream()
            .filter(other -> other.names().convince())
            .map(Candidate::pair)
            .filter(pair -> pair.foreign().alias().equals(best.pair().foreign().alias()))
            .toList();
    List<ColumnRef> key =
        pairs.stream().map(pair -> Sampler.column(table, pair.primary())).distinct().toList();
    return key.size() == pairs.size() && own.repeatedKey(key).isEmpty()
        ? pairs
        : List.of(best.pair());
  }

  private Names namesOf(Pair pair) {
    String foreign = bare(pair.foreign().name());
    String primary = bare(pair.primary());
    boolean ofTable =
        Splitter.on('_')
            .splitToStream(table.name().name())
            .map(word -> word.replaceFirst("IES$", "Y").replaceFirst("E?S$", ""))
            .anyMatch(word -> word.length() > 2 && foreign.contains(word));
    if (ofTable && foreign.endsWith(primary)) {
      return Names.OF_THE_TABLES_KEY;
    } else if (foreign.equals(primary)) {
      return GENERIC.matcher(primary).matches() ? Names.UNRELATED : Names.SAME;
    } else if (ofTable) {
      return Names.OF_THE_TABLE;
    }
    return foreign.endsWith(primary) ? Names.SAME_ENDING : Names.UNRELATED;
  }

  /** Without its underscores, or a prefix that stands for its table. */
  private static String bare(String name) {
    return name.replaceFirst("^(?!ID_)[A-Z]{1,2}_(?=.)", "").replace("_", "");
  }

  private RowSample sampleOf(Table one) throws IOException, InterruptedException {
    Set<ColumnRef> columns = new LinkedHashSet<>(keyLike(one));
    return columns.isEmpty()
        ? new RowSample(List.of(), List.of(), 1)
        : sampler.sample(Sampler.alone(one), columns);
  }

  private static List<ColumnRef> keyLike(Table one) {
    return Sampler.alone(one).columns().stream().filter(it -> isKeyLike(it.type())).toList();
  }

  private static boolean isKeyLike(DataType type) {
    return type.isText()
        || type.kind() == DataType.Kind.DATE
        || (type.isNumeric() && !type.isFloatingPoint() && type.scale() == 0);
  }

  /** As texts, which are equal for the keys of different types that join. NULL joins nothing. */
  private static Map<String, Integer> rowsByValue(SampledColumn column) {
    Map<String, Integer> rows = new HashMap<>();
    for (int id = 0; id < column.counts().length; id++) {
      Object value = column.values().get(id);
      if (value != null) {
        rows.put(
            value instanceof BigDecimal number ? number.toPlainString() : value.toString(),
            column.counts()[id]);
      }
    }
    return rows;
  }
}
