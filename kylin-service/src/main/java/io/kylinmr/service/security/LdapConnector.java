package io.kylinmr.service.security;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.net.InetAddresses;
import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.ExtendedResult;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPConnectionOptions;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.LDAPURL;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.extensions.StartTLSExtendedRequest;
import com.unboundid.util.ssl.HostNameSSLSocketVerifier;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Opens connections to the directory that nobody can overhear: on loopback, or under TLS. */
final class LdapConnector {
  private final LDAPURL url;
  private final boolean ldaps;
  private final @Nullable SSLSocketFactory tls;
  private final LDAPConnectionOptions options = new LDAPConnectionOptions();
  private final String manager;
  private final String passwordFile;

  /** Refuses settings that cannot work. It does not connect. */
  LdapConnector(Settings settings) {
    url = urlOf(settings.get(LdapSettings.SERVER));
    ldaps = url.getScheme().equals("ldaps");
    String truststore = settings.get(LdapSettings.TRUSTSTORE);
    tls =
        ldaps || !truststore.isEmpty() || !isLoopback(url.getHost()) ? trusting(truststore) : null;
    manager = settings.get(LdapSettings.MANAGER);
    passwordFile = settings.get(LdapSettings.PASSWORD_FILE);
    if (!manager.isEmpty()) {
      managerPassword();
    }
    options.setConnectTimeoutMillis(settings.get(LdapSettings.TIMEOUT_MS));
    options.setResponseTimeoutMillis(settings.get(LdapSettings.TIMEOUT_MS));
    options.setUseSynchronousMode(true);
    // A referral could lead a password to any server.
    options.setFollowReferrals(false);
    options.setSSLSocketVerifier(new HostNameSSLSocketVerifier(/* allowWildcards= */ true));
  }

  boolean usesTls() {
    return tls != null;
  }

  /** Search bases are relative to it. */
  DN root() {
    return url.getBaseDN();
  }

  /** Bound as the manager, if there is one. */
  LDAPConnection open() throws LDAPException {
    LDAPConnection connection =
        new LDAPConnection(ldaps ? tls : null, options, url.getHost(), url.getPort());
    try {
      if (tls != null && !ldaps) {
        ExtendedResult started =
            connection.processExtendedOperation(new StartTLSExtendedRequest(tls));
        if (!started.getResultCode().equals(ResultCode.SUCCESS)) {
          throw new LDAPException(started);
        }
      }
      if (!manager.isEmpty()) {
        connection.bind(manager, managerPassword());
      }
      return connection;
    } catch (LDAPException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Read each time, so that a new one needs no restart. */
  private String managerPassword() {
    String password;
    try {
      password = Files.readString(Path.of(passwordFile)).lines().findFirst().orElse("");
    } catch (IOException e) {
      password = "";
    }
    if (password.isEmpty()) {
      throw LdapSettings.refusal(
          LdapSettings.PASSWORD_FILE,
          "a file that the server can read, whose first line is the password of connection-username. Kylin's connection-password is not read");
    }
    return password;
  }

  private static LDAPURL urlOf(String text) {
    try {
      LDAPURL url = new LDAPURL(text);
      if (url.hostProvided() && Set.of("ldap", "ldaps").contains(url.getScheme())) {
        return url;
      }
    } catch (LDAPException e) {
      // The refusal says what one looks like.
    }
    throw LdapSettings.refusal(
        LdapSettings.SERVER, "one address, such as ldaps://ldap.example.org");
  }

  /** By its text alone, since what a name resolves to may change. */
  private static boolean isLoopback(String host) {
    return host.equalsIgnoreCase("localhost")
        || (InetAddresses.isInetAddress(host) && InetAddresses.forString(host).isLoopbackAddress());
  }

  /** Without a file, Java's own authorities are trusted. */
  private static SSLSocketFactory trusting(String file) {
    try {
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(file.isEmpty() ? null : certificatesIn(Path.of(file)));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw LdapSettings.refusal(
          LdapSettings.TRUSTSTORE, "a readable file of certificates, in PEM or JKS");
    }
  }

  private static KeyStore certificatesIn(Path file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    try (InputStream in = Files.newInputStream(file)) {
      store.load(null, null);
      for (Certificate one : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry(Integer.toString(store.size()), one);
      }
    } catch (CertificateException notPem) {
      store = KeyStore.getInstance(file.toFile(), (char[]) null);
    }
    checkArgument(store.size() > 0);
    return store;
  }
}
