package io.kylinmr.service.home;

import static com.google.common.base.Preconditions.checkArgument;

import io.kylinmr.metadata.settings.ServerZone;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;

/** The server's own settings. */
public final class ServerSettings {
  /** Where Hive, MapReduce and HBase are. */
  public enum RuntimeKind {
    EMBEDDED,
    CLUSTER
  }

  public static final Setting<RuntimeKind> RUNTIME =
      Setting.choice("kylin.runtime", RuntimeKind.EMBEDDED);

  public static final Setting<String> ADDRESS =
      new Setting<>(
          List.of("kylin.server.address"),
          "127.0.0.1",
          "a host name or an IP address",
          text -> {
            // A blank one would mean every interface.
            checkArgument(text.matches("[\\w.:%-]+"));
            return text;
          },
          false);

  public static final Setting<Integer> PORT = Setting.integer("kylin.server.port", 7070, 0, 65_535);

  public static final Setting<String> KEYSTORE = Setting.file("kylin.server.https.keystore");

  /**
   * A file, because settings show in lists of processes and in a world-readable kylin.properties.
   */
  public static final Setting<String> KEYSTORE_PASSWORD_FILE =
      Setting.file("kylin.server.https.password-file");

  public static final ZoneId MACHINE_ZONE = ServerZone.MACHINE;

  public static final Setting<ZoneId> TIME_ZONE = ServerZone.SETTING;

  public static final List<Setting<?>> ALL =
      List.of(RUNTIME, ADDRESS, PORT, KEYSTORE, KEYSTORE_PASSWORD_FILE, TIME_ZONE);

  private ServerSettings() {}

  public static boolean isOnCluster(Settings settings) {
    return settings.get(RUNTIME) == RuntimeKind.CLUSTER;
  }

  /** Only the defaults of settings may depend on the machine's zone. */
  public static void moveJvmToUtc() {
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
  }
}
