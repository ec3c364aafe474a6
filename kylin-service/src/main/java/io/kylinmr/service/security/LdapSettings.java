package io.kylinmr.service.security;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import java.util.List;

/** The settings of logins by a directory, under Kylin's names. */
public final class LdapSettings {
  /** Kylin calls a server that has only its own users {@code testing}. */
  public enum Profile {
    TESTING,
    LDAP
  }

  private static final String PREFIX = "kylin.security.ldap.";

  public static final Setting<Profile> PROFILE =
      Setting.choice("kylin.security.profile", Profile.TESTING);
  static final Setting<String> SERVER = Setting.text(PREFIX + "connection-server", "");
  static final Setting<String> MANAGER = Setting.text(PREFIX + "connection-username", "");
  static final Setting<String> PASSWORD_FILE = Setting.file(PREFIX + "connection-password-file");
  static final Setting<String> TRUSTSTORE = Setting.file(PREFIX + "connection-truststore");
  static final Setting<Integer> TIMEOUT_MS =
      Setting.integer(PREFIX + "timeout-ms", 5000, 1, 60_000);
  static final Setting<String> USER_BASE = Setting.text(PREFIX + "user-search-base", "");
  static final Setting<String> USER_PATTERN = Setting.text(PREFIX + "user-search-pattern", "");
  static final Setting<String> USER_GROUP_BASE =
      Setting.text(PREFIX + "user-group-search-base", "");
  static final Setting<String> GROUP_FILTER =
      Setting.text(PREFIX + "user-group-search-filter", "(|(member={0})(memberUid={1}))");
  static final Setting<String> SERVICE_BASE = Setting.text(PREFIX + "service-search-base", "");
  static final Setting<String> SERVICE_PATTERN =
      Setting.text(PREFIX + "service-search-pattern", "");
  static final Setting<String> SERVICE_GROUP_BASE =
      Setting.text(PREFIX + "service-group-search-base", "");
  static final Setting<String> ADMIN_GROUP = Setting.text("kylin.security.acl.admin-role", "admin");

  public static final List<Setting<?>> ALL =
      List.of(
          PROFILE,
          SERVER,
          MANAGER,
          PASSWORD_FILE,
          TRUSTSTORE,
          TIMEOUT_MS,
          USER_BASE,
          USER_PATTERN,
          USER_GROUP_BASE,
          GROUP_FILTER,
          SERVICE_BASE,
          SERVICE_PATTERN,
          SERVICE_GROUP_BASE,
          ADMIN_GROUP);

  private LdapSettings() {}

  public static boolean isOn(Settings settings) {
    return settings.get(PROFILE) == Profile.LDAP;
  }

  static InvalidInputException refusal(Setting<?> setting, String need) {
    return new InvalidInputException(
        "With %s=ldap, the setting %s must be %s.".formatted(PROFILE.key(), setting.key(), need));
  }
}
