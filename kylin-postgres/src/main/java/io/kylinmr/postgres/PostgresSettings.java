package io.kylinmr.postgres;

import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.home.ServerSettings;
import java.util.List;
import java.util.Optional;

/** The settings of PostgreSQL's port. */
public final class PostgresSettings {
  static final int OFF = -1;

  public static final Setting<Integer> PORT =
      Setting.integer("kylin.server.postgres-port", 7432, OFF, 65_535);
  public static final Setting<Integer> MAX_CONNECTIONS =
      Setting.integer("kylin.server.postgres-max-connections", 200, 1, 10_000);
  public static final Setting<Integer> IDLE_SECONDS =
      Setting.integer("kylin.server.postgres-idle-seconds", 28_800, 0, 2_000_000);
  public static final Setting<Integer> SPOOL_MB =
      Setting.integer("kylin.server.postgres-spool-mb", 4096, 0, 1 << 24);

  public static final List<Setting<?>> ALL = List.of(PORT, MAX_CONNECTIONS, IDLE_SECONDS, SPOOL_MB);

  private PostgresSettings() {}

  /**
   * Empty if none is to be opened. Unless it is set, a server that answers no queries opens none,
   * and one that takes any free port for REST does so here too.
   */
  public static Optional<Integer> portOf(Settings settings) {
    int usual = settings.get(ServerSettings.PORT) == 0 ? 0 : PORT.defaultValue();
    return settings
        .given(PORT)
        .or(() -> Optional.of(settings.get(ServerMode.SETTING).answersQueries() ? usual : OFF))
        .filter(port -> port != OFF);
  }
}
