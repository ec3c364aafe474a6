package io.kylinmr.cube.cuboid;

import io.kylinmr.metadata.settings.Setting;
import java.util.List;

/** The settings that bear on which cuboids a cube has. */
public final class CuboidSettings {
  public static final Setting<Integer> MAX_COMBINATION =
      Setting.integer("kylin.cube.aggrgroup.max-combination", 32768, 1, Integer.MAX_VALUE)
          .alsoNamed("kylin.cube.aggrgroup.max.combination")
          .perCube();
  public static final Setting<Boolean> MANDATORY_ONLY_VALID =
      Setting.flag("kylin.cube.aggrgroup.is-mandatory-only-valid", false)
          .alsoNamed("kylin.cube.aggrgroup.isMandatoryOnlyValid")
          .perCube();

  /** Whether to store the cuboids that Kylin adds only to compute others from. */
  public static final Setting<Boolean> STORE_PARENTS =
      Setting.flag("kylin.cube.store-parent-cuboids", false).perCube();

  public static final List<Setting<?>> ALL =
      List.of(MAX_COMBINATION, MANDATORY_ONLY_VALID, STORE_PARENTS);

  private CuboidSettings() {}
}
