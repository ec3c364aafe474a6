package io.kylinmr.catalog.reader;

import io.kylinmr.cube.cuboid.AggregationGroup;
import io.kylinmr.cube.cuboid.CuboidRules;
import io.kylinmr.cube.cuboid.CuboidSettings;
import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the fields that decide which cuboids a cube has. */
final class AggregationGroupsReader {
  private static final int MAX_GROUPS = 200;
  private static final int DEFAULT_PARENT_FORWARD = 3;
  private static final String WAY_OUT =
      "In aggregation_groups, split the dimensions into smaller groups, add mandatory, hierarchy or"
          + " joint rules, or set a dim_cap; or raise "
          + CuboidSettings.MAX_COMBINATION.key()
          + ". `advise FILE` proposes a definition that fits.";

  private final Dimensions dimensions;
  private final List<ColumnRef> columns;
  private final Settings settings;
  private final long base;
  private final boolean draft;

  /** False after an error in the rules, when counting their cuboids would only mislead. */
  private boolean valid;

  private boolean tooMany;

  /**
   * The rules, and the cuboids that are stored.
   *
   * @param tree empty only for a draft that has too many cuboids
   * @param addedParents as in {@link DeclaredCube}
   */
  record Cuboids(CuboidRules rules, Optional<CuboidTree> tree, Set<Long> addedParents) {}

  /** For a {@code draft}, too many cuboids are no error. */
  AggregationGroupsReader(Dimensions dimensions, RowKey rowKey, Settings settings, boolean draft) {
    this.draft = draft;
    this.dimensions = dimensions;
    this.columns = rowKey.columns().stream().map(KeyColumn::column).toList();
    this.settings = settings;
    this.valid = !columns.isEmpty() && columns.size() <= CuboidRules.MAX_COLUMNS;
    this.base = valid ? -1L >>> (Long.SIZE - columns.size()) : 0;
  }

  /** Empty after an error. */
  Optional<Cuboids> read(Node root) {
    Node list = root.get("aggregation_groups");
    // A cube that was accepted keeps loading, whatever the limit has become.
    int maxCombination =
        root.isStrict() ? settings.get(CuboidSettings.MAX_COMBINATION) : Integer.MAX_VALUE;
    List<AggregationGroup> groups = new ArrayList<>();
    Node cuboidList = root.get("cuboids");
    if (list.isPresent() || cuboidList.isPresent()) {
      for (Node node :
          cuboidList.isPresent() ? list.list(MAX_GROUPS) : list.nonEmptyList(MAX_GROUPS)) {
        groups.add(withinLimit(group(node), maxCombination, node));
      }
    } else {
      groups.add(withinLimit(AggregationGroup.of(base), maxCombination, root.get("dimensions")));
    }
    Set<Long> listed = new HashSet<>();
    cuboidList
        .list()
        .forEach(node -> listed.add(mask(List.copyOf(find(node.nonEmptyList()).keySet()))));
    listed.remove(0L);
    Set<Long> blackList = new HashSet<>();
    for (Node node : root.get("cuboid_black_list").list(CuboidRules.MAX_CUBOIDS)) {
      Optional<Long> id = node.number(0, Long.MAX_VALUE);
      id.ifPresent(blackList::add);
      if (valid && id.orElse(0L) >= base) {
        node.note(
            "This has no effect: ids end at %d, the base cuboid, which is always built.", base);
      }
    }
    int parentForward =
        root.get("parent_forward")
            .number(0, Integer.MAX_VALUE)
            .map(Long::intValue)
            .orElse(DEFAULT_PARENT_FORWARD);
    if (!valid) {
      return Optional.empty();
    }
    int limit = (int) Math.min(10L * maxCombination, CuboidRules.MAX_CUBOIDS);
    CuboidRules rules = new CuboidRules(columns.size(), groups, blackList, parentForward, listed);
    Optional<CuboidTree> wanted =
        tooMany ? Optional.empty() : rules.withoutAddedParents().tree(limit);
    boolean hasGaps = !blackList.isEmpty() || groups.stream().anyMatch(AggregationGroup::isCapped);
    Optional<CuboidTree> kylins = hasGaps && wanted.isPresent() ? rules.tree(limit) : wanted;
    Optional<CuboidTree> tree = settings.get(CuboidSettings.STORE_PARENTS) ? kylins : wanted;
    if (tree.isEmpty() && !draft) {
      list.error(
          "The cube would have more than the limit of %d cuboids, which follows max-combination. Lower dim_cap, or use smaller groups or more rules.",
          limit);
    }
    Set<Long> added = new HashSet<>(kylins.map(CuboidTree::ids).orElse(List.of()));
    wanted.ifPresent(asked -> asked.ids().forEach(added::remove));
    if (tree.isPresent() && !added.isEmpty()) {
      noteParents(
          list.isPresent() ? list : root.get("cuboid_black_list"), tree.get(), added.size());
    }
    return Optional.of(new Cuboids(rules, tree, Set.copyOf(added)));
  }

  private void noteParents(Node node, CuboidTree stored, int added) {
    node.note(
        settings.get(CuboidSettings.STORE_PARENTS)
            ? "The cube stores %d cuboids, of which %d are only parents of others, because of %s. `stats` marks them."
            : "The cube stores the %d cuboids that it asks for, and not the %d that Kylin adds only as their parents. %s=true stores those too.",
        stored.ids().size(),
        added,
        CuboidSettings.STORE_PARENTS.key());
  }

  private AggregationGroup withinLimit(AggregationGroup group, int limit, Node node) {
    boolean over = valid && !group.isCapped() && group.combinations() > limit;
    tooMany |= over;
    if (over && !draft) {
      node.error(
          "These dimensions have %d combinations, and the limit is %d. %s",
          group.combinations(), limit, WAY_OUT);
      valid = false;
    }
    return group;
  }

  private AggregationGroup group(Node node) {
    Node included = node.fields("includes", "select_rule").get("includes");
    List<Node> includedNodes = included.isPresent() ? included.nonEmptyList() : List.of();
    List<ColumnRef> includes =
        included.isPresent() ? List.copyOf(find(includedNodes).keySet()) : columns;
    // Where an included column is misspelt, a rule that spells it right is not at fault.
    Rules rules = new Rules(includes.size() < includedNodes.size() ? columns : includes);
    Node rule = node.get("select_rule");
    rule.fields("mandatory_dims", "hierarchy_dims", "joint_dims", "dim_cap");
    long mandatory = mask(rules.claim(rule.get("mandatory_dims").list(), "mandatory_dims"));
    List<List<Long>> hierarchies =
        rules.claimEach(rule.get("hierarchy_dims"), "hierarchy_dims").stream()
            .map(levels -> levels.stream().map(this::bit).toList())
            .toList();
    List<Long> joints =
        rules.claimEach(rule.get("joint_dims"), "joint_dims").stream().map(this::mask).toList();
    int cap = rule.get("dim_cap").number(0, Integer.MAX_VALUE).orElse(0L).intValue();
    return new AggregationGroup(
        mask(includes),
        mandatory,
        hierarchies,
        joints,
        cap,
        settings.get(CuboidSettings.MANDATORY_ONLY_VALID));
  }

  private Map<ColumnRef, Node> find(List<Node> nodes) {
    Map<ColumnRef, Node> found = new LinkedHashMap<>();
    for (Node node : nodes) {
      Optional<ColumnRef> column = dimensions.find(node);
      if (column.isPresent() && found.putIfAbsent(column.get(), node) != null) {
        node.error("%s is in this list twice.", column.get());
      }
    }
    valid &= found.size() == nodes.size();
    return found;
  }

  private long bit(ColumnRef column) {
    return 1L << (columns.size() - 1 - columns.indexOf(column));
  }

  private long mask(List<ColumnRef> some) {
    return some.stream().mapToLong(this::bit).reduce(0, (one, other) -> one | other);
  }

  /** Assigns a group's columns to its rules, and reports a column that is in two. */
  private final class Rules {
    private final List<ColumnRef> includes;
    private final Map<ColumnRef, String> claimedBy = new HashMap<>();

    Rules(List<ColumnRef> includes) {
      this.includes = includes;
    }

    List<List<ColumnRef>> claimEach(Node lists, String rule) {
      List<List<ColumnRef>> claimed = new ArrayList<>();
      for (Node list : lists.list()) {
        List<Node> nodes = list.nonEmptyList();
        if (nodes.size() == 1) {
          list.error("A hierarchy or a joint needs at least two columns.");
        }
        valid &= nodes.size() > 1;
        claimed.add(claim(nodes, rule));
      }
      return claimed;
    }

    List<ColumnRef> claim(List<Node> nodes, String rule) {
      Map<ColumnRef, Node> found = find(nodes);
      found.forEach(
          (column, node) -> {
            String earlier = claimedBy.putIfAbsent(column, rule);
            if (!includes.contains(column)) {
              node.error("%s is not in this group's includes. Add it there.", column);
              valid = false;
            } else if (earlier != null) {
              node.error(
                  "%s is already in this group's %s. A column can be in only one rule of a group.",
                  column, earlier);
              valid = false;
            }
          });
      return List.copyOf(found.keySet());
    }
  }
}
