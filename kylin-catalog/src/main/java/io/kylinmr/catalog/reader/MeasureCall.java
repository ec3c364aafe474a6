package io.kylinmr.catalog.reader;

import com.google.common.base.CharMatcher;
import io.kylinmr.metadata.document.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A measure's function as written, in any of its forms, before names are looked up.
 *
 * @param function in upper case
 * @param node where the function is named
 */
record MeasureCall(
    String function, List<Argument> arguments, Node node, Node returnType, Node configuration) {
  private static final Pattern CALL =
      Pattern.compile("(?isU)(\\w+)\\s*\\(\\s*(DISTINCT(?=[\\s(]))?(.*)\\)");
  private static final Pattern SEPARATORS = Pattern.compile("'[^']*+'|\"[^\"]*+\"|`[^`]*+`|[(),]");
  private static final Pattern CONSTANT = Pattern.compile("\\*|[-+]?\\d+(\\.\\d*)?");

  /** A column's name, an expression or a constant. */
  record Argument(String text, boolean constant, Node node) {}

  /** Empty after an error. */
  static Optional<MeasureCall> read(Node measure) {
    if (measure.isText()) {
      return shortForm(measure, measure);
    }
    Node function = measure.get("function");
    if (function.isText()) {
      measure.fields("name", "function", "returntype", "configuration", "dependent_measure_ref");
      return shortForm(function.required(), measure);
    }
    measure.fields("name", "function", "returntype", "dependent_measure_ref");
    function = measure.get("function").required();
    if (!function.isPresent()) {
      return Optional.empty();
    }
    if (measure.get("returntype").isPresent()) {
      measure.get("returntype").error("Move this into the function, beside its expression.");
    }
    return fullForm(function);
  }

  private static Optional<MeasureCall> shortForm(Node node, Node owner) {
    Optional<String> text = node.text();
    Matcher call = CALL.matcher(text.orElse(""));
    List<String> parts = call.matches() ? split(call.group(3)) : null;
    if (parts == null) {
      text.ifPresent(
          found ->
              node.error(
                  "'%s' is not a measure. Write one function of columns or expressions, such as SUM(PRICE * QTY) or COUNT(*).",
                  found));
      return Optional.empty();
    }
    String function = call.group(1) + (call.group(2) == null ? "" : "_DISTINCT");
    List<Argument> arguments =
        parts.stream()
            .map(CharMatcher.whitespace()::trimFrom)
            .filter(part -> !part.isEmpty())
            .map(argument -> new Argument(argument, CONSTANT.matcher(argument).matches(), node))
            .toList();
    return Optional.of(of(function, arguments, node, owner));
  }

  /**
   * Cuts at the outermost commas. Null if the parentheses do not pair up, as in SUM(A) / SUM(B).
   */
  private static @Nullable List<String> split(String list) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (Matcher next = SEPARATORS.matcher(list); depth >= 0 && next.find(); ) {
      depth += next.group().equals("(") ? 1 : next.group().equals(")") ? -1 : 0;
      if (depth == 0 && next.group().equals(",")) {
        parts.add(list.substring(start, next.start()));
        start = next.end();
      }
    }
    parts.add(list.substring(start));
    return depth == 0 ? parts : null;
  }

  private static Optional<MeasureCall> fullForm(Node function) {
    function.fields("expression", "parameter", "returntype", "configuration");
    Node expression = function.get("expression").required();
    List<Argument> arguments = new ArrayList<>();
    for (Node parameter = function.get("parameter");
        parameter.isPresent();
        parameter = parameter.get("next_parameter")) {
      parameter.fields("type", "value", "next_parameter");
      Optional<String> type = parameter.get("type").oneOf("column", "constant");
      Node value = parameter.get("value").required();
      Optional<String> text = value.text();
      if (text.isEmpty()) {
        return Optional.empty();
      }
      boolean constant =
          type.map("constant"::equals).orElse(CONSTANT.matcher(text.get()).matches());
      arguments.add(new Argument(text.get(), constant, value));
    }
    return expression.text().map(name -> of(name, arguments, expression, function));
  }

  private static MeasureCall of(String function, List<Argument> arguments, Node node, Node owner) {
    return new MeasureCall(
        function.toUpperCase(Locale.ROOT),
        List.copyOf(arguments),
        node,
        owner.get("returntype"),
        owner.get("configuration"));
  }
}
