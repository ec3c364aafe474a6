package io.kylinmr.cube.cuboid;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CuboidRulesTest {
  /** A group as a user would state it, judged by going through every subset. */
  private record Group(
      Set<Integer> includes,
      Set<Integer> mandatory,
      List<List<Integer>> hierarchies,
      List<List<Integer>> joints,
      boolean mandatoryOnly) {
    static Group random(Random random, int columns, boolean mandatoryOnly) {
      List<Integer> shuffled = new ArrayList<>(IntStream.range(0, columns).boxed().toList());
      Collections.shuffle(shuffled, random);
      List<Integer> left = shuffled.subList(0, 1 + random.nextInt(columns));
      Group group =
          new Group(
              Set.copyOf(left),
              new HashSet<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              mandatoryOnly);
      while (!left.isEmpty()) {
        List<Integer> part = left.subList(0, 1 + random.nextInt(Math.min(3, left.size())));
        int rule = random.nextInt(5);
        if (rule == 0) {
          group.mandatory.addAll(part);
        } else if (rule <= 2 && part.size() > 1) {
          (rule == 1 ? group.hierarchies : group.joints).add(part);
        }
        left = left.subList(part.size(), left.size());
      }
      return group;
    }

    boolean allows(long id) {
      Set<Integer> columns =
          IntStream.range(0, 63)
              .filter(i -> (id >> i & 1) == 1)
              .boxed()
              .collect(Collectors.toSet());
      return includes.containsAll(columns)
          && columns.containsAll(mandatory)
          && (mandatoryOnly || !columns.equals(mandatory))
          && joints.stream()
              .allMatch(joint -> columns.containsAll(joint) || Collections.disjoint(columns, joint))
          && hierarchies.stream()
              .allMatch(
                  levels ->
                      levels.stream().dropWhile(columns::contains).noneMatch(columns::contains));
    }

    AggregationGroup capped(int cap) {
      return new AggregationGroup(
          mask(includes),
          mask(mandatory),
          hierarchies.stream().map(levels -> levels.stream().map(i -> 1L << i).toList()).toList(),
          joints.stream().map(Group::mask).toList(),
          cap,
          mandatoryOnly);
    }

    static long mask(Collection<Integer> columns) {
      return columns.stream().mapToLong(i -> 1L << i).sum();
    }
  }

  @Test
  void withoutCapsACubeIsTheBaseAndWhatAnyGroupAllows() {
    int compared = 0;
    for (long seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      int columns = 1 + random.nextInt(9);
      long base = (1L << columns) - 1;
      boolean mandatoryOnly = random.nextBoolean();
      List<Group> groups =
          Stream.generate(() -> Group.random(random, columns, mandatoryOnly))
              .limit(1 + random.nextInt(3))
              .toList();
      List<Long> allowed =
          LongStream.rangeClosed(1, base)
              .filter(id -> id == base || groups.stream().anyMatch(group -> group.allows(id)))
              .boxed()
              .toList();
      CuboidTree tree = tree(columns, groups.stream().map(g -> g.capped(0)).toList(), Set.of(), 3);
      assertThat(groups.get(0).capped(0).combinations())
          .as("seed %d", seed)
          .isEqualTo(LongStream.rangeClosed(1, base).filter(groups.get(0)::allows).count());
      assertThat(allowed).as("seed %d", seed).containsAll(tree.ids());
      if (!walkStopsEarly(groups)) {
        assertThat(tree.ids()).as("seed %d", seed).isEqualTo(allowed);
        compared++;
      }
    }
    assertThat(compared).isGreaterThan(200);
  }

  private static boolean walkStopsEarly(List<Group> groups) {
    return IntStream.range(0, groups.size())
        .anyMatch(
            i ->
                groups.subList(i + 1, groups.size()).stream()
                    .anyMatch(later -> later.allows(Group.mask(groups.get(i).includes()))));
  }

  @Test
  void withCapsAndBlackListsEveryCuboidStillDescendsFromTheBase() {
    for (long seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int columns = 2 + random.nextInt(8);
      long base = (1L << columns) - 1;
      Group group = Group.random(random, columns, random.nextBoolean());
      int cap = 1 + random.nextInt(columns);
      Set<Long> blackList = random.longs(4, 1, base + 1).boxed().collect(Collectors.toSet());
      CuboidTree tree = tree(columns, List.of(group.capped(cap)), blackList, random.nextInt(4));
      List<Long> wanted =
          LongStream.rangeClosed(1, base)
              .filter(id -> group.allows(id) && Long.bitCount(id) <= cap && !blackList.contains(id))
              .boxed()
              .toList();
      assertThat(tree.ids())
          .as("seed %d", seed)
          .containsAll(wanted)
          .allMatch(id -> id == base || group.allows(id))
          .containsExactlyInAnyOrderElementsOf(
              tree.layers().stream().flatMap(List::stream).toList());
      CuboidTree small =
          new CuboidRules(columns, List.of(group.capped(cap)), blackList, 0, Set.of())
              .withoutAddedParents()
              .tree(1000)
              .orElseThrow();
      Set<Long> smallest = new HashSet<>(Set.of(base));
      group.capped(cap).forEachStepUp(0, smallest::add);
      assertThat(small.ids())
          .as("seed %d", seed)
          .containsAll(wanted)
          .isSubsetOf(tree.ids())
          .allMatch(id -> wanted.contains(id) || smallest.contains(id))
          .allMatch(id -> id == base || !blackList.contains(id));
      for (CuboidTree each : List.of(tree, small)) {
        each.parents()
            .forEach(
                (child, parent) ->
                    assertThat(parent)
                        .isNotEqualTo(child)
                        .isEqualTo(parent | child)
                        .isIn(each.ids()));
      }
    }
  }

  @Test
  void aCapLeavesSteppingStonesOnlyPastParentForward() {
    List<AggregationGroup> singles =
        List.of(new AggregationGroup(0b1111, 0, List.of(), List.of(), 1, false));
    assertThat(tree(4, singles, Set.of(), 2).ids()).containsExactly(1L, 2L, 4L, 8L, 15L);
    assertThat(tree(4, singles, Set.of(), 1).parents())
        .isEqualTo(Map.of(1L, 7L, 2L, 7L, 4L, 7L, 8L, 11L, 7L, 15L, 11L, 15L));
  }

  @Test
  void aBlackListedCuboidComesBackOnlyAsAParent() {
    List<AggregationGroup> all = List.of(AggregationGroup.of(0b111));
    assertThat(tree(3, all, Set.of(3L, 7L), 3).ids()).containsExactly(1L, 2L, 4L, 5L, 6L, 7L);
    assertThat(tree(3, all, Set.of(3L), 0).ids()).contains(3L);
  }

  @Test
  void sixtyThreeColumnsAreCountedAndRefusedWithoutBeingListed() {
    AggregationGroup all = AggregationGroup.of(Long.MAX_VALUE);
    assertThat(all.combinations()).isEqualTo(Long.MAX_VALUE);
    assertThat(new CuboidRules(63, List.of(all), Set.of(), 3, Set.of()).tree(1000)).isEmpty();
  }

  private static CuboidTree tree(
      int columns, List<AggregationGroup> groups, Set<Long> blackList, int parentForward) {
    return new CuboidRules(columns, groups, blackList, parentForward, Set.of())
        .tree(1000)
        .orElseThrow();
  }
}
