package io.kylinmr.catalog.reader;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.document.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads which measures are stored together. */
final class ColumnFamilyReader {
  private static final Pattern HBASE_NAME = Pattern.compile("\\w[\\w-]{0,99}");
  private static final Set<Measure.Kind> SMALL =
      Set.of(Measure.Kind.COUNT, Measure.Kind.SUM, Measure.Kind.MIN, Measure.Kind.MAX);

  private final MeasureList list;
  private final List<String> names;
  private final Set<Integer> placed = new HashSet<>();
  private boolean complete;

  private ColumnFamilyReader(MeasureList list) {
    this.list = list;
    this.names = list.measures().stream().map(Measure::name).toList();
    this.complete = list.complete();
  }

  static List<MeasureGroup> read(Node mapping, MeasureList list) {
    Node families = mapping.fields("column_family").get("column_family");
    return families.list().isEmpty()
        ? byDefault(list.measures())
        : new ColumnFamilyReader(list).groups(families);
  }

  /** Sketches are large, so a query of plain sums should not have to read them. */
  private static List<MeasureGroup> byDefault(List<Measure> measures) {
    Map<Boolean, List<Integer>> small =
        IntStream.range(0, measures.size())
            .boxed()
            .collect(Collectors.partitioningBy(i -> SMALL.contains(measures.get(i).kind())));
    return Stream.of(
            new MeasureGroup("F1", "M", requireNonNull(small.get(true))),
            new MeasureGroup("F2", "M", requireNonNull(small.get(false))))
        .filter(group -> !group.measures().isEmpty())
        .toList();
  }

  private List<MeasureGroup> groups(Node families) {
    List<MeasureGroup> groups = new ArrayList<>();
    Set<String> columns = new HashSet<>();
    for (Node familyNode : families.list()) {
      familyNode.fields("name", "columns");
      String family = hbaseName(familyNode.get("name")).toUpperCase(Locale.ROOT);
      for (Node column : familyNode.get("columns").required().list()) {
        column.fields("qualifier", "measure_refs");
        String qualifier = hbaseName(column.get("qualifier"));
        if (!family.isEmpty() && !qualifier.isEmpty() && !columns.add(family + ":" + qualifier)) {
          column.get("qualifier").error("The column %s:%s is listed twice.", family, qualifier);
        }
        List<Integer> measures = place(column.get("measure_refs").required().list());
        if (groups.isEmpty() && list.declared() < names.size() && placed.add(list.declared())) {
          measures.add(list.declared());
        }
        if (!measures.isEmpty()) {
          groups.add(new MeasureGroup(family, qualifier, List.copyOf(measures)));
        }
      }
    }
    List<String> missing =
        IntStream.range(0, names.size())
            .filter(i -> !placed.contains(i))
            .mapToObj(names::get)
            .toList();
    if (complete && !missing.isEmpty()) {
      families.error(
          "No column holds %s. List every measure, or leave hbase_mapping out.", missing);
    }
    return groups;
  }

  private List<Integer> place(List<Node> references) {
    List<Integer> positions = new ArrayList<>();
    for (Node node : references) {
      String name = node.text().orElse("").toUpperCase(Locale.ROOT);
      int position = names.indexOf(name);
      if (position < 0) {
        complete = false;
        if (list.complete() && !name.isEmpty()) {
          node.error("The cube has no measure '%s'.%s", name, node.suggest(name, names));
        }
      } else if (placed.add(position)) {
        positions.add(position);
      } else if (position < list.declared()) {
        node.error("%s is in the mapping twice.", name);
      }
    }
    return positions;
  }

  private static String hbaseName(Node node) {
    String name = node.required().text().orElse("");
    if (!name.isEmpty() && !HBASE_NAME.matcher(name).matches()) {
      node.error("'%s' cannot be used in HBase. Use up to 100 letters, digits, _ and -.", name);
    }
    return name;
  }
}
