package io.kylinmr.cube.cuboid;

import java.util.List;
import java.util.function.LongConsumer;

/**
 * Rules that admit some cuboids. Every set of columns is a cuboid id, and no column is in two
 * rules.
 *
 * @param hierarchies for each, its levels from the top
 * @param cap the most columns that a cuboid may have; 0 for no cap
 * @param mandatoryOnlyValid whether the mandatory columns alone are a cuboid
 */
public record AggregationGroup(
    long includes,
    long mandatory,
    List<List<Long>> hierarchies,
    List<Long> joints,
    int cap,
    boolean mandatoryOnlyValid) {
  public AggregationGroup {
    hierarchies = hierarchies.stream().map(List::copyOf).toList();
    joints = List.copyOf(joints);
  }

  /** Every combination of some columns. */
  public static AggregationGroup of(long includes) {
    return new AggregationGroup(includes, 0, List.of(), List.of(), 0, false);
  }

  public boolean isCapped() {
    return cap > 0 && cap < Long.bitCount(includes);
  }

  /** How many cuboids the rules admit, without the cap. */
  public long combinations() {
    long count = 1L << (Long.bitCount(plainColumns()) + joints.size());
    for (List<Long> levels : hierarchies) {
      count *= levels.size() + 1;
    }
    // 63 plain columns wrap round to the lowest long, and one less is right again.
    return mandatory != 0 && mandatoryOnlyValid ? count : count - 1;
  }

  public boolean meetsCap(long cuboid) {
    return cap == 0 || Long.bitCount(cuboid) <= cap;
  }

  public boolean admits(long cuboid) {
    if (cuboid == 0 || (cuboid & ~includes) != 0 || (cuboid & mandatory) != mandatory) {
      return false;
    }
    for (long joint : joints) {
      if ((cuboid & joint) != 0 && (cuboid & joint) != joint) {
        return false;
      }
    }
    for (List<Long> levels : hierarchies) {
      for (int i = 1; i < levels.size(); i++) {
        if ((cuboid & levels.get(i)) != 0 && (cuboid & levels.get(i - 1)) == 0) {
          return false;
        }
      }
    }
    return cuboid != mandatory || mandatoryOnlyValid;
  }

  /** The cuboids with one more plain column, joint or level than an admitted or empty one. */
  void forEachStepUp(long cuboid, LongConsumer action) {
    if (cuboid == 0 && mandatory != 0 && mandatoryOnlyValid) {
      action.accept(mandatory);
      return;
    }
    long from = cuboid | mandatory;
    for (long left = plainColumns() & ~from; left != 0; left &= left - 1) {
      action.accept(from | Long.lowestOneBit(left));
    }
    for (long joint : joints) {
      if ((from & joint) == 0) {
        action.accept(from | joint);
      }
    }
    for (List<Long> levels : hierarchies) {
      for (long level : levels) {
        if ((from & level) == 0) {
          action.accept(from | level);
          break;
        }
      }
    }
  }

  /** Those of its columns that are in no rule. */
  public long plainColumns() {
    long plain = includes & ~mandatory;
    for (long joint : joints) {
      plain &= ~joint;
    }
    for (List<Long> levels : hierarchies) {
      for (long level : levels) {
        plain &= ~level;
      }
    }
    return plain;
  }
}
