package io.kylinmr.hadoop.cluster;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.kerby.kerberos.kerb.keytab.Keytab;
import org.apache.kerby.kerberos.kerb.type.base.PrincipalName;
import org.slf4j.LoggerFactory;

/** The process's one login, which the clients of HDFS, YARN, Hive and HBase all use. */
public final class Kerberos {
  public static final Setting<String> PRINCIPAL = Setting.text("kylin.kerberos.principal", "");
  public static final Setting<String> KEYTAB = Setting.file("kylin.kerberos.keytab");
  public static final Setting<String> KRB5_CONF = Setting.file("kylin.kerberos.krb5-conf");
  public static final List<Setting<?>> SETTINGS = List.of(PRINCIPAL, KEYTAB, KRB5_CONF);

  private static final String NEEDS_BOTH = PRINCIPAL.key() + " and " + KEYTAB.key();

  private Kerberos() {}

  /** Logs in as the site demands, and stays logged in for as long as the process lives. */
  static void logIn(Configuration conf, Settings settings) {
    String principal = settings.get(PRINCIPAL);
    String keytab = settings.get(KEYTAB);
    if (principal.isEmpty() != keytab.isEmpty()) {
      throw new InvalidInputException("Set both %s, or neither.".formatted(NEEDS_BOTH));
    }
    if (!settings.get(KRB5_CONF).isEmpty()) {
      System.setProperty("java.security.krb5.conf", readable(KRB5_CONF, settings).toString());
    }
    UserGroupInformation.setConfiguration(conf);
    if (!UserGroupInformation.isSecurityEnabled()) {
      if (!keytab.isEmpty()) {
        throw new InvalidInputException(
            "%s are set, but core-site.xml does not set hadoop.security.authentication to kerberos. Set HADOOP_CONF_DIR to the secure cluster's client configuration, or remove them."
                .formatted(NEEDS_BOTH));
      }
    } else if (keytab.isEmpty()) {
      requireTicket();
    } else {
      logInByKeytab(principal, readable(KEYTAB, settings));
      keepLoggedIn(conf);
    }
  }

  /** Who the cluster takes us for. */
  public static String describeLogin() throws IOException {
    UserGroupInformation user = UserGroupInformation.getLoginUser();
    if (!user.hasKerberosCredentials()) {
      return user.getUserName() + ", without Kerberos.";
    }
    return user.getUserName()
        + (user.isFromKeytab()
            ? ", by keytab."
            : ", by a ticket from kinit, which will run out. For a server, set %s."
                .formatted(NEEDS_BOTH));
  }

  private static void requireTicket() {
    String refusal =
        "The cluster requires Kerberos, and this user has no ticket. Set %s.".formatted(NEEDS_BOTH);
    try {
      if (!UserGroupInformation.getLoginUser().hasKerberosCredentials()) {
        throw new InvalidInputException(refusal);
      }
    } catch (IOException e) {
      throw new InvalidInputException(refusal, e);
    }
  }

  private static void logInByKeytab(String pattern, Path keytab) {
    try {
      String principal = SecurityUtil.getServerPrincipal(pattern, "");
      checkHasKey(keytab, new KerberosPrincipal(principal));
      UserGroupInformation.loginUserFromKeytab(principal, keytab.toString());
    } catch (IOException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "Cannot log in as %s with %s (%s). Check that the keytab has the principal's present key, that the KDC and realm in krb5.conf (%s) are right and reachable, and that the clocks agree."
              .formatted(pattern, keytab, Throwables.getRootCause(e).getMessage(), KRB5_CONF.key()),
          e);
    }
  }

  /** Java itself would only say that it has no password. */
  private static void checkHasKey(Path keytab, KerberosPrincipal principal) {
    if (KeyTab.getUnboundInstance(keytab.toFile()).getKeys(principal).length > 0) {
      return;
    }
    List<String> others;
    try {
      others =
          Keytab.loadKeytab(keytab.toFile()).getPrincipals().stream()
              .map(PrincipalName::getName)
              .sorted()
              .toList();
    } catch (IOException | RuntimeException e) {
      throw new InvalidInputException(
          "%s is not a keytab. Set %s to one that kadmin or ktutil wrote."
              .formatted(keytab, KEYTAB.key()),
          e);
    }
    throw new InvalidInputException(
        "The keytab %s has no key for %s that Java can use. It has keys for %s. Check %s, and that the keys are AES."
            .formatted(keytab, principal, others, NEEDS_BOTH));
  }

  /** Hadoop's own thread gives up for good if the KDC is down when a ticket runs out. */
  @SuppressWarnings("FutureReturnValueIgnored") // It never ends, and logs its own failures.
  private static void keepLoggedIn(Configuration conf) {
    long seconds =
        Math.max(
            1,
            conf.getLong(
                CommonConfigurationKeysPublic.HADOOP_KERBEROS_MIN_SECONDS_BEFORE_RELOGIN,
                CommonConfigurationKeysPublic.HADOOP_KERBEROS_MIN_SECONDS_BEFORE_RELOGIN_DEFAULT));
    Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kerberos").build())
        .scheduleWithFixedDelay(Kerberos::renew, seconds, seconds, TimeUnit.SECONDS);
  }

  /** Does nothing until four fifths of the ticket's life are over. */
  private static void renew() {
    try {
      UserGroupInformation.getLoginUser().checkTGTAndReloginFromKeytab();
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(Kerberos.class).warn("Cannot renew the Kerberos login yet", e);
    }
  }

  private static Path readable(Setting<String> setting, Settings settings) {
    Path file = Path.of(settings.get(setting));
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new InvalidInputException(
          "%s is %s, which is not a file that this user may read. Check its path and owner."
              .formatted(setting.key(), file));
    }
    return file;
  }
}
