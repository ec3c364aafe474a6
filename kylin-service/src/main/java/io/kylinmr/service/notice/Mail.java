package io.kylinmr.service.notice;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.settings.Settings;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** Sends notices as plain text, through the server's SMTP relay. */
record Mail(Settings settings, Duration timeout) {
  /** One address that is refused does not keep the others from their mail. */
  void send(Notice notice, List<String> recipients) throws IOException {
    try {
      MimeMessage message = new MimeMessage(Session.getInstance(properties()));
      message.setFrom(settings.get(NoticeSettings.MAIL_SENDER));
      for (String recipient : recipients) {
        message.addRecipient(Message.RecipientType.TO, new InternetAddress(recipient, true));
      }
      message.setSubject(notice.text(), UTF_8.name());
      message.setText(body(notice), UTF_8.name());
      String user = settings.get(NoticeSettings.MAIL_USER);
      if (user.isEmpty()) {
        Transport.send(message);
      } else {
        Transport.send(message, user, settings.get(NoticeSettings.MAIL_PASSWORD));
      }
    } catch (MessagingException e) {
      if (!(e instanceof SendFailedException partly
          && partly.getValidSentAddresses() != null
          && partly.getValidSentAddresses().length > 0)) {
        throw new IOException(e.getMessage(), e);
      }
    }
  }

  private static String body(Notice notice) {
    return "%s.\n%s\nProject: %s\nJob: %s\nStarted by: %s\n%s"
        .formatted(
            notice.text(),
            notice.warnings().stream().map(line -> line + "\n").collect(Collectors.joining()),
            notice.project(),
            notice.job(),
            notice.submitter(),
            notice.error() == null
                ? ""
                : "\n%s\n\nThe job keeps its range until: kylin.sh resume %s\nOr end it: kylin.sh cancel %s\n"
                    .formatted(notice.error(), notice.job(), notice.job()));
  }

  private Properties properties() {
    String tls =
        Boolean.toString(
            switch (settings.get(NoticeSettings.MAIL_TLS)) {
              case AUTO -> !settings.get(NoticeSettings.MAIL_USER).isEmpty();
              case TRUE -> true;
              case FALSE -> false;
            });
    String millis = Long.toString(timeout.toMillis());
    Properties smtp = new Properties();
    smtp.putAll(
        Map.of(
            "mail.smtp.host",
            settings.get(NoticeSettings.MAIL_HOST),
            "mail.smtp.port",
            settings.get(NoticeSettings.MAIL_PORT).toString(),
            "mail.smtp.starttls.enable",
            tls,
            "mail.smtp.starttls.required",
            tls,
            "mail.smtp.ssl.checkserveridentity",
            "true",
            "mail.smtp.sendpartial",
            "true",
            "mail.smtp.connectiontimeout",
            millis,
            "mail.smtp.timeout",
            millis));
    return smtp;
  }
}
