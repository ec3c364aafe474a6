package io.kylinmr.storage.hbase;

import static com.google.common.base.Preconditions.checkArgument;

import io.kylinmr.metadata.settings.Setting;
import java.util.List;

/** The settings of segments' tables. Their regions are planned under {@code PlanSettings}. */
public final class StorageSettings {
  /** The codecs that need no native library. */
  public enum Codec {
    NONE,
    GZ,
    GZIP,
    SNAPPY,
    LZ4
  }

  public static final Setting<Codec> COMPRESSION =
      Setting.choice("kylin.storage.hbase.compression-codec", Codec.NONE)
          .alsoNamed("kylin.hbase.default.compression.codec")
          .perCube();
  public static final Setting<Double> HFILE_GB =
      Setting.positive("kylin.storage.hbase.hfile-size-gb", 2)
          .alsoNamed("kylin.hbase.hfile.size.gb")
          .perCube();

  public static final Setting<Integer> SHARED_MB =
      Setting.integer("kylin.storage.hbase.shared-table-segment-mb", 64, 0, 4096);

  public static final Setting<String> NAMESPACE =
      new Setting<>(
          List.of("kylin.storage.hbase.namespace"),
          "default",
          "a name of letters, digits and _, other than HBase's own",
          name -> {
            checkArgument(name.matches("\\w+") && !name.equals("hbase"));
            return name;
          },
          false);

  public static final List<Setting<?>> ALL = List.of(NAMESPACE, COMPRESSION, HFILE_GB, SHARED_MB);

  private StorageSettings() {}
}
