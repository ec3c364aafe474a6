package io.kylinmr.service.notice;

import static com.google.common.base.Preconditions.checkArgument;

import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.metadata.settings.Setting;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;

/** Where notices go. Only the server's owner sets these, so no definition can aim a request. */
public final class NoticeSettings {
  /** Whether mail goes over TLS. */
  public enum StartTls {
    /** Whenever there is a password to protect. */
    AUTO,
    TRUE,
    FALSE
  }

  static final Setting<String> MAIL_HOST =
      Setting.text("kylin.job.notification-mail-host", "localhost");
  static final Setting<Integer> MAIL_PORT =
      Setting.integer("kylin.job.notification-mail-port", 25, 1, 65_535);
  static final Setting<StartTls> MAIL_TLS =
      Setting.choice("kylin.job.notification-mail-enable-starttls", StartTls.AUTO);
  static final Setting<String> MAIL_USER = Setting.text("kylin.job.notification-mail-username", "");
  static final Setting<String> MAIL_PASSWORD =
      Setting.text("kylin.job.notification-mail-password", "");
  static final Setting<String> MAIL_SENDER =
      Setting.text("kylin.job.notification-mail-sender", "kylin@localhost");
  static final Setting<String> ADMIN_MAIL = Setting.text("kylin.job.notification-admin-emails", "");
  static final Setting<String> WEBHOOK =
      new Setting<>(
          List.of("kylin.job.notification-webhook-url"),
          "",
          "an http or https address with no login in it, or empty",
          text -> {
            checkArgument(
                text.isEmpty()
                    || HttpRequest.newBuilder(URI.create(text)).build().uri().getUserInfo()
                        == null);
            return text;
          },
          false);
  static final Setting<Boolean> WEBHOOK_ERRORS_ONLY =
      Setting.flag("kylin.job.notification-webhook-errors-only", false).perCube();

  public static final List<Setting<?>> ALL =
      List.of(
          Upkeep.MAIL_ENABLED,
          MAIL_HOST,
          MAIL_PORT,
          MAIL_TLS,
          MAIL_USER,
          MAIL_PASSWORD,
          MAIL_SENDER,
          ADMIN_MAIL,
          WEBHOOK,
          WEBHOOK_ERRORS_ONLY);

  private NoticeSettings() {}
}
