package io.kylinmr.service.security;

import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import com.unboundid.ldap.listener.interceptor.InMemoryInterceptedSimpleBindRequest;
import com.unboundid.ldap.listener.interceptor.InMemoryOperationInterceptor;
import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.OperationType;
import com.unboundid.util.ObjectPair;
import com.unboundid.util.ssl.cert.PublicKeyAlgorithmIdentifier;
import com.unboundid.util.ssl.cert.SignatureAlgorithmIdentifier;
import com.unboundid.util.ssl.cert.X509Certificate;
import io.kylinmr.metadata.settings.Settings;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** An LDAP server on loopback, where only those who have logged in may search. */
final class TestDirectory implements AutoCloseable {
  static final String ROOT = "dc=example,dc=org";
  static final String MANAGER = "cn=manager";

  /** The DNs of all the binds that have arrived. */
  final List<String> binds = new CopyOnWriteArrayList<>();

  final InMemoryDirectoryServer server;

  /** Runs before each bind. */
  volatile Runnable onBind = () -> {};

  private final Path folder;

  TestDirectory(Path folder) throws Exception {
    this(folder, null, false);
  }

  /** With a certificate for {@code host}, it offers StartTLS, or speaks only TLS. */
  TestDirectory(Path folder, String host, boolean onlyTls) throws Exception {
    this.folder = folder;
    SSLContext tls = host == null ? null : certified(host);
    InMemoryDirectoryServerConfig config = new InMemoryDirectoryServerConfig(ROOT);
    config.setSchema(null);
    config.addAdditionalBindCredentials(MANAGER, "manager's own");
    config.setAuthenticationRequiredOperationTypes(OperationType.SEARCH);
    config.setListenerConfigs(
        new InMemoryListenerConfig(
            "only",
            InetAddress.getLoopbackAddress(),
            0,
            onlyTls ? tls.getServerSocketFactory() : null,
            null,
            tls == null || onlyTls ? null : tls.getSocketFactory()));
    config.addInMemoryOperationInterceptor(
        new InMemoryOperationInterceptor() {
          @Override
          public void processSimpleBindRequest(InMemoryInterceptedSimpleBindRequest request) {
            binds.add(request.getRequest().getBindDN());
            onBind.run();
          }
        });
    server = new InMemoryDirectoryServer(config);
    server.add("dn: " + ROOT, "objectClass: domain");
    for (String unit : List.of("people", "groups", "robots")) {
      server.add("dn: ou=%s,%s".formatted(unit, ROOT), "objectClass: organizationalUnit");
    }
    Files.writeString(folder.resolve("password"), "manager's own\n");
    server.startListening();
  }

  /** Returns the DN. The password is the uid and " in ldap". */
  String addPerson(String rdn, String uid) throws Exception {
    String dn = rdn + "," + ROOT;
    server.add(
        "dn: " + dn,
        "uid: " + uid,
        "mail: %s@example.org".formatted(uid),
        "userPassword: %s in ldap".formatted(uid));
    return dn;
  }

  String addGroup(String name, String member) throws Exception {
    String dn = "cn=%s,ou=groups,%s".formatted(name, ROOT);
    server.add("dn: " + dn, "cn: " + name, member);
    return dn;
  }

  /** {@code changes} are keys, less their common start, each followed by its value. */
  Settings settings(String... changes) {
    Map<String, String> own = new HashMap<>();
    own.put("connection-server", "ldap://localhost:" + server.getListenPort());
    own.put("connection-username", MANAGER);
    own.put("connection-password-file", folder.resolve("password").toString());
    own.put("timeout-ms", "60000");
    own.put("user-search-base", "ou=people," + ROOT);
    own.put("user-search-pattern", "(|(uid={0})(mail={0}))");
    own.put("user-group-search-base", "ou=groups," + ROOT);
    for (int i = 0; i < changes.length; i += 2) {
      own.put(changes[i], changes[i + 1]);
    }
    Map<String, String> all = new HashMap<>(Map.of("kylin.security.profile", "ldap"));
    own.forEach((key, value) -> all.put("kylin.security.ldap." + key, value));
    return Settings.of(all);
  }

  String certificate() {
    return folder.resolve("certificate.pem").toString();
  }

  private SSLContext certified(String host) throws Exception {
    ObjectPair<X509Certificate, KeyPair> made =
        X509Certificate.generateSelfSignedCertificate(
            SignatureAlgorithmIdentifier.SHA_256_WITH_ECDSA,
            PublicKeyAlgorithmIdentifier.EC,
            256,
            new DN("cn=" + host),
            0,
            System.currentTimeMillis() + Duration.ofDays(1).toMillis());
    Files.writeString(Path.of(certificate()), made.getFirst().toPEMString());
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry(
        "key",
        made.getSecond().getPrivate(),
        new char[0],
        new Certificate[] {made.getFirst().toCertificate()});
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, new char[0]);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  @Override
  public void close() {
    server.close();
  }
}
