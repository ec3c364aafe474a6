package io.kylinmr.advisor.trial;

import static java.util.stream.Collectors.joining;

import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What a model's joins, filter and computed columns do to a sample of its rows. */
public record ModelTrial(Model model, Sampler sampler) {
  /** An inner join that keeps less than this share of the rows is seldom what was meant. */
  private static final double USUAL_INNER_SHARE = 0.9;

  private static final double USUAL_LEFT_SHARE = 0.5;
  private static final int EXAMPLES = 3;

  /** What was tried. */
  public enum Part {
    JOIN,
    FILTER,
    COMPUTED_COLUMN
  }

  /** With a fault, a build would fail, or get nothing from that part. */
  public enum Verdict {
    FINE,
    DOUBT,
    FAULT
  }

  /** {@code name} is a join's alias or a computed column's ALIAS.NAME, and empty for the filter. */
  public record Finding(Part part, String name, Verdict verdict, String message) {}

  /** While a lookup's key repeats, that is all it finds, since no count would be right. */
  public List<Finding> run() throws IOException, InterruptedException {
    List<Finding> findings = new ArrayList<>();
    for (Join join : model.joins()) {
      repeatedKey(join).ifPresent(findings::add);
    }
    if (!findings.isEmpty()) {
      return findings;
    }
    List<Join> left = model.joins().stream().map(ModelTrial::asLeft).toList();
    RowSample facts =
        sample(variant(left, ""), left.stream().map(join -> join.primaryKey().get(0)).toList());
    BitSet joined = matches(facts, model.factAlias());
    for (Join join : model.joins()) {
      findings.add(share(join, facts));
      if (join.type() == Join.Type.INNER) {
        joined.and(matches(facts, join.alias()));
      }
    }
    if (joined.isEmpty() || (model.filter().isEmpty() && model.computedColumns().isEmpty())) {
      return findings;
    }
    RowSample kept;
    try {
      kept =
          sample(
              variant(model.joins(), model.filter()), ColumnRef.inputsOf(model.computedColumns()));
    } catch (InvalidInputException e) {
      if (model.filter().isEmpty()) {
        throw e;
      }
      findings.add(new Finding(Part.FILTER, "", Verdict.FAULT, String.valueOf(e.getMessage())));
      return findings;
    }
    if (!model.filter().isEmpty()) {
      findings.add(share(kept, facts, joined.cardinality()));
    }
    model.computedColumns().forEach(column -> findings.add(values(column, kept)));
    return findings;
  }

  private static Join asLeft(Join join) {
    return new Join(
        join.alias(),
        join.table(),
        join.kind(),
        Join.Type.LEFT,
        join.primaryKey(),
        join.foreignKey());
  }

  /** It has only what chooses the rows, so that one sample serves while the rest is edited. */
  private Model variant(List<Join> joins, String filter) {
    boolean needsTime = !filter.isEmpty() && Filter.hasVariables(model);
    return new Model(
        model.name(),
        model.factAlias(),
        model.fact(),
        joins,
        filter,
        false,
        needsTime ? model.partitioning() : null);
  }

  private RowSample sample(Model variant, List<ColumnRef> columns)
      throws IOException, InterruptedException {
    return sampler.sample(
        variant,
        columns.isEmpty() ? Set.of(variant.columns().get(0)) : new LinkedHashSet<>(columns));
  }

  /** A sample can show that a key repeats, but only the whole table that it does not. */
  private Optional<Finding> repeatedKey(Join join) throws IOException, InterruptedException {
    if (join.kind() != Join.Kind.LOOKUP) {
      return Optional.empty();
    }
    Model alone = Sampler.alone(join.table());
    List<ColumnRef> key =
        join.primaryKey().stream().map(it -> Sampler.column(join.table(), it.name())).toList();
    RowSample rows = sample(alone, key);
    Optional<String> example = rows.repeatedKey(key).map(Values::show);
    if (example.isEmpty() && (rows.isWhole() || sampler.isUnique(alone, key))) {
      return Optional.empty();
    }
    String message =
        "Several rows of %s have the same %s%s, so a build would fail. Join on its whole key, remove the duplicates, or make its kind Fact."
            .formatted(
                join.table().name(),
                Words.list(key.stream().map(ColumnRef::name).toList()),
                example.map(", such as "::concat).orElse(""));
    return Optional.of(new Finding(Part.JOIN, join.alias(), Verdict.FAULT, message));
  }

  /** The rows that have a row of this table. A key that matched is never NULL. */
  private BitSet matches(RowSample facts, String alias) {
    BitSet rows = new BitSet();
    rows.set(0, facts.size());
    model
        .join(alias)
        .map(join -> facts.column(join.primaryKey().get(0)))
        .ifPresent(
            key -> {
              int missing = key.values().indexOf(null);
              for (int row = 0; row < facts.size(); row++) {
                rows.set(row, key.ids()[row] != missing);
              }
            });
    return rows;
  }

  private Finding share(Join join, RowSample facts) {
    int rows = matches(facts, join.foreignKey().get(0).alias()).cardinality();
    int matched = matches(facts, join.alias()).cardinality();
    boolean inner = join.type() == Join.Type.INNER;
    String all = Words.count(rows) + (facts.isWhole() ? "" : " sampled") + " rows";
    Verdict verdict = Verdict.FINE;
    String message;
    if (rows == 0) {
      message = "There are no rows to try it on.";
    } else if (matched == rows) {
      message = "All %s find a match in %s.".formatted(all, join.alias());
    } else if (matched == 0) {
      verdict = Verdict.FAULT;
      message = "None of the %s finds a match in %s. Check the key.".formatted(all, join.alias());
    } else {
      boolean few = matched < rows * (inner ? USUAL_INNER_SHARE : USUAL_LEFT_SHARE);
      verdict = few ? Verdict.DOUBT : Verdict.FINE;
      message =
          "%s of %s (%s) find a match in %s. %s%s"
              .formatted(
                  Words.count(matched),
                  all,
                  percent(matched, rows),
                  join.alias(),
                  inner ? "The inner join drops the others." : "The others get NULLs.",
                  few ? " Check the key." : "");
    }
    return new Finding(Part.JOIN, join.alias(), verdict, message);
  }

  private static Finding share(RowSample kept, RowSample facts, int joined) {
    double rows = facts.sourceRows() * joined / facts.size();
    double met = Math.min(rows, kept.sourceRows());
    return kept.size() == 0
        ? new Finding(
            Part.FILTER, "", Verdict.FAULT, "No row meets the filter, so a cube would be empty.")
        : new Finding(
            Part.FILTER,
            "",
            Verdict.FINE,
            "%s%s of %s rows (%s) meet the filter."
                .formatted(
                    kept.isWhole() && facts.isWhole() ? "" : "About ",
                    Words.count(met),
                    Words.count(rows),
                    percent(met, rows)));
  }

  /** Rounded down, so that only all rows are 100%. */
  private static String percent(double some, double all) {
    return String.format(Locale.ROOT, "%.1f%%", Math.floor(1000 * some / all) / 10)
        .replace(".0%", "%");
  }

  private static Finding values(ColumnRef column, RowSample rows) {
    try {
      String examples =
          rows.column(column).values().stream()
              .limit(EXAMPLES)
              .map(Values::show)
              .collect(joining(", "));
      String message =
          "It is %s%s.".formatted(column.type(), examples.isEmpty() ? "" : ", such as " + examples);
      return new Finding(Part.COMPUTED_COLUMN, column.toString(), Verdict.FINE, message);
    } catch (InvalidInputException e) {
      return new Finding(
          Part.COMPUTED_COLUMN, column.toString(), Verdict.FAULT, String.valueOf(e.getMessage()));
    }
  }
}
