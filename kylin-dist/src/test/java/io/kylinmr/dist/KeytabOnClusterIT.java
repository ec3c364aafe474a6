package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.api.MRClientProtocolPB;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenSelector;
import org.apache.kerby.kerberos.kerb.crypto.EncryptionHandler;
import org.apache.kerby.kerberos.kerb.keytab.Keytab;
import org.apache.kerby.kerberos.kerb.keytab.KeytabEntry;
import org.apache.kerby.kerberos.kerb.type.KerberosTime;
import org.apache.kerby.kerberos.kerb.type.base.EncryptionType;
import org.apache.kerby.kerberos.kerb.type.base.PrincipalName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The login itself, against a KDC alone. It is here since it changes the user of its whole JVM. */
@Timeout(300)
class KeytabOnClusterIT {
  @TempDir static Path folder;
  private static MiniKdc kdc;

  @BeforeAll
  static void startKdc() throws Exception {
    Properties conf = MiniKdc.createConf();
    conf.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
    conf.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    conf.setProperty(MiniKdc.MAX_TICKET_LIFETIME, "4");
    kdc = new MiniKdc(conf, folder.toFile());
    kdc.start();
    kdc.createPrincipal("rotated", "the new password");
    Keytab old = new Keytab();
    old.addEntry(
        new KeytabEntry(
            new PrincipalName("rotated@EXAMPLE.COM"),
            KerberosTime.now(),
            1,
            EncryptionHandler.random2Key(EncryptionType.AES128_CTS_HMAC_SHA1_96)));
    old.store(folder.resolve("old").toFile());
    kdc.createPrincipal(folder.resolve("good").toFile(), "kylin");
    Files.writeString(folder.resolve("text"), "not a keytab");
    Files.writeString(folder.resolve("yarn-site.xml"), "<configuration/>");
  }

  @AfterAll
  static void stopKdc() {
    kdc.stop();
  }

  @ParameterizedTest(name = "{1} with {2}")
  @CsvSource({
    "kerberos, kylin, , Set both",
    "kerberos, kylin, missing, not a file that this user may read",
    "kerberos, kylin, text, is not a keytab",
    "kerberos, kylim, good, It has keys for [kylin@EXAMPLE.COM]",
    "kerberos, rotated, old, has the principal's present key",
    "simple, kylin, good, does not set hadoop.security.authentication"
  })
  void aWrongLoginIsExplained(String mode, String principal, String keytab, String expected) {
    assertThatThrownBy(() -> logIn(mode, principal, keytab))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(expected);
  }

  @Test
  void anIdleServerKeepsGettingTicketsAlsoAfterARenewalHasFailed() throws Exception {
    logIn("kerberos", "kylin", "good");
    Instant first = ticketsEnd();
    assertThat(first).isAfter(Instant.EPOCH);

    Files.move(folder.resolve("good"), folder.resolve("away"));
    while (ticketsEnd().isAfter(Instant.EPOCH)) {
      Thread.sleep(50);
    }
    Thread.sleep(1500);
    Files.move(folder.resolve("away"), folder.resolve("good"));
    while (!ticketsEnd().isAfter(first)) {
      Thread.sleep(50);
    }
    assertThat(UserGroupInformation.getLoginUser().getUserName()).isEqualTo("kylin@EXAMPLE.COM");
  }

  @Test
  void theClientKnowsHowToLogInToAJobsMaster() {
    assertThat(SecurityUtil.getTokenInfo(MRClientProtocolPB.class, new Configuration()).value())
        .isEqualTo(ClientToAMTokenSelector.class);
  }

  /** The epoch if there is no ticket. */
  @SuppressWarnings("removal")
  private static Instant ticketsEnd() throws IOException {
    PrivilegedAction<Subject> current =
        () -> Subject.getSubject(java.security.AccessController.getContext());
    return UserGroupInformation.getLoginUser()
        .doAs(current)
        .getPrivateCredentials(KerberosTicket.class)
        .stream()
        .map(KerberosTicket::getEndTime)
        .filter(Objects::nonNull)
        .map(Date::toInstant)
        .findFirst()
        .orElse(Instant.EPOCH);
  }

  private static void logIn(String mode, String principal, String keytab) throws IOException {
    Files.writeString(
        folder.resolve("core-site.xml"),
        """
        <configuration>
          <property><name>fs.defaultFS</name><value>hdfs://unused</value></property>
          <property><name>hadoop.security.authentication</name><value>%s</value></property>
          <property><name>hadoop.kerberos.min.seconds.before.relogin</name><value>1</value></property>
        </configuration>"""
            .formatted(mode));
    new ClusterHadoop(
        Map.of("HADOOP_CONF_DIR", folder.toString()),
        Settings.of(
            Map.of(
                "kylin.kerberos.principal",
                principal,
                "kylin.kerberos.keytab",
                keytab == null ? "" : folder.resolve(keytab).toString())),
        () -> "unused");
  }
}
