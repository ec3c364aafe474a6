package io.kylinmr.query.runtime;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * Turns long lists of comparisons with constants, as IN, NOT IN and a CASE that renames values
 * become, into lookups in a set. Code for each comparison takes quadratic time to make, and soon
 * outgrows a Java method.
 */
final class ValueLists extends RexShuttle {
  private static final int SHORTEST = 12;

  /** A condition that is true where these expressions equal these constants. */
  private record Match(List<RexNode> subjects, List<RexNode> constants, RexNode written) {}

  private final Rex rex;
  private final Expressions expressions;
  private final Map<String, Object> sets = new LinkedHashMap<>();

  ValueLists(Rex rex, Expressions expressions) {
    this.rex = rex;
    this.expressions = expressions;
  }

  /** The variables that the rewritten expressions read, in the order of their making. */
  Map<String, Object> sets() {
    return sets;
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (call.isA(SqlKind.SEARCH) && rangeCount(call) >= SHORTEST) {
      return rex.expandSearch(call).accept(this);
    }
    if (call.isA(SqlKind.CASE) && call.getOperands().size() > 2 * SHORTEST) {
      return shortenCase(call);
    }
    return call.isA(Set.of(SqlKind.OR, SqlKind.AND)) ? shortenChain(call) : super.visitCall(call);
  }

  private RexNode shortenChain(RexCall call) {
    boolean any = call.isA(SqlKind.OR);
    List<RexNode> terms =
        any ? RexUtil.flattenOr(call.getOperands()) : RexUtil.flattenAnd(call.getOperands());
    if (terms.size() < SHORTEST) {
      return super.visitCall(call);
    }
    List<RexNode> kept = new ArrayList<>();
    Map<List<RexNode>, List<Match>> lists = new LinkedHashMap<>();
    for (RexNode term : terms) {
      Match match = matchOf(any ? term : negated(term), term);
      if (match == null) {
        kept.add(term.accept(this));
      } else {
        lists.computeIfAbsent(match.subjects(), same -> new ArrayList<>()).add(match);
      }
    }
    for (List<Match> matches : lists.values()) {
      if (matches.size() < SHORTEST) {
        matches.forEach(match -> kept.add(match.written().accept(this)));
      } else {
        Set<Object> rows = matches.stream().map(this::constantsOf).collect(Collectors.toSet());
        RexNode found = isAmong(matches, variableOf(rows));
        kept.add(any ? found : rex.call(SqlStdOperatorTable.NOT, found));
      }
    }
    return kept.size() == 1 ? kept.get(0) : call.clone(call.getType(), kept);
  }

  /** Takes the first branches, as far as they give constants for values of the same expressions. */
  private RexNode shortenCase(RexCall call) {
    List<RexNode> operands = call.getOperands();
    List<Match> taken = new ArrayList<>();
    Map<Object, @Nullable Object> results = new HashMap<>();
    int next = 0;
    for (; next + 1 < operands.size() && isPlainConstant(operands.get(next + 1)); next += 2) {
      List<Match> matches = matchesOf(operands.get(next));
      if (matches.isEmpty()
          || !(taken.isEmpty() || taken.get(0).subjects().equals(matches.get(0).subjects()))) {
        break;
      }
      Object result = expressions.evaluate(operands.get(next + 1));
      matches.forEach(match -> results.putIfAbsent(constantsOf(match), result));
      taken.addAll(matches);
    }
    if (next < 2 * SHORTEST) {
      return super.visitCall(call);
    }
    List<RexNode> shorter = new ArrayList<>();
    shorter.add(isAmong(taken, variableOf(results.keySet())));
    RexNode row = rowOf(taken.get(0).subjects());
    shorter.add(rex.call(call.getType(), Operators.VALUE_FOR, row, variableOf(results)));
    shorter.addAll(visitList(operands.subList(next, operands.size())));
    return call.clone(call.getType(), shorter);
  }

  private static boolean isPlainConstant(RexNode result) {
    return RexUtil.isLiteral(result, true)
        && !RexUtil.isNullLiteral(result, true)
        && (SqlTypeUtil.isCharacter(result.getType())
            || SqlTypeUtil.isExactNumeric(result.getType()));
  }

  /** Empty unless the condition is an OR of nothing but matches of the same expressions. */
  private List<Match> matchesOf(RexNode condition) {
    List<Match> matches = new ArrayList<>();
    for (RexNode term : RexUtil.flattenOr(List.of(rex.expandSearch(condition)))) {
      Match match = matchOf(term, term);
      if (match == null
          || !(matches.isEmpty() || matches.get(0).subjects().equals(match.subjects()))) {
        return List.of();
      }
      matches.add(match);
    }
    return matches;
  }

  private static int rangeCount(RexCall search) {
    return search.getOperands().get(1) instanceof RexLiteral ranges
        ? requireNonNull(ranges.getValueAs(Sarg.class)).rangeSet.asRanges().size()
        : 0;
  }

  private RexNode negated(RexNode term) {
    if (term instanceof RexCall call && call.isA(SqlKind.NOT_EQUALS)) {
      return rex.builder().makeCall(call.getType(), SqlStdOperatorTable.EQUALS, call.getOperands());
    }
    return RexUtil.not(term);
  }

  private static @Nullable Match matchOf(RexNode condition, RexNode written) {
    Match match = new Match(new ArrayList<>(), new ArrayList<>(), written);
    for (RexNode part : RexUtil.flattenAnd(List.of(condition))) {
      if (!(part instanceof RexCall equals && equals.isA(SqlKind.EQUALS))) {
        return null;
      }
      int side = RexUtil.isLiteral(equals.getOperands().get(1), true) ? 1 : 0;
      RexNode constant = equals.getOperands().get(side);
      RexNode subject = equals.getOperands().get(1 - side);
      if (!RexUtil.isLiteral(constant, true)
          || RexUtil.isNullLiteral(constant, true)
          || !RexUtil.isDeterministic(subject)
          || !CalciteValues.compareAlike(subject.getType(), constant.getType())) {
        return null;
      }
      match.subjects().add(subject);
      match.constants().add(constant);
    }
    return match.subjects().isEmpty() ? null : match;
  }

  private Object constantsOf(Match match) {
    Object row = null;
    for (RexNode constant : match.constants()) {
      row = Builtins.append(row, expressions.evaluate(constant));
    }
    return requireNonNull(row);
  }

  private RexNode rowOf(List<RexNode> subjects) {
    RexNode row = rex.builder().makeNullLiteral(rex.types().createSqlType(SqlTypeName.ANY));
    for (RexNode subject : subjects) {
      row = rex.call(Operators.APPEND, row, subject.accept(this));
    }
    return row;
  }

  RexNode variableOf(Object set) {
    // The first variable is the meter.
    int number = sets.size() + 1;
    sets.put("?" + number, set);
    return rex.builder().makeDynamicParam(rex.types().createSqlType(SqlTypeName.ANY), number);
  }

  private RexNode isAmong(List<Match> matches, RexNode set) {
    boolean nullable = matches.stream().anyMatch(match -> match.written().getType().isNullable());
    RelDataType type = rex.types().of(SqlTypeName.BOOLEAN, nullable);
    return rex.call(type, Operators.IS_AMONG, rowOf(matches.get(0).subjects()), set);
  }
}
