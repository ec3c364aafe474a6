package io.kylinmr.service.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.home.ServerSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.util.Collections;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Reads the server's key and certificate. */
public final class Https {
  private static final String KEYSTORE = ServerSettings.KEYSTORE.key();
  private static final String PASSWORD_FILE = ServerSettings.KEYSTORE_PASSWORD_FILE.key();

  private Https() {}

  /** Empty if the settings ask for plain HTTP. */
  public static Optional<SSLContext> contextOf(Settings settings) {
    String keystore = settings.get(ServerSettings.KEYSTORE);
    String passwordFile = settings.get(ServerSettings.KEYSTORE_PASSWORD_FILE);
    if (keystore.isEmpty() && passwordFile.isEmpty()) {
      return Optional.empty();
    }
    if (keystore.isEmpty() || passwordFile.isEmpty()) {
      throw new InvalidInputException(
          "HTTPS needs both %s and %s. Set both, or neither for plain HTTP."
              .formatted(KEYSTORE, PASSWORD_FILE));
    }
    String text = new String(read(PASSWORD_FILE, passwordFile), UTF_8);
    char[] password = text.replaceFirst("^\uFEFF", "").lines().findFirst().orElse("").toCharArray();
    try {
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(open(keystore, password), password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return Optional.of(context);
    } catch (UnrecoverableKeyException e) {
      throw new InvalidInputException(
          "The key in %s has another password than the keystore. Make them the same, with keytool -keypasswd."
              .formatted(keystore),
          e);
    } catch (GeneralSecurityException e) {
      throw new InvalidInputException(
          "Cannot use the keystore %s (%s). Make it again with keytool."
              .formatted(keystore, e.getMessage()),
          e);
    }
  }

  private static KeyStore open(String file, char[] password) throws GeneralSecurityException {
    // Java's PKCS12 reader takes JKS too.
    KeyStore store = KeyStore.getInstance("PKCS12");
    try {
      store.load(new ByteArrayInputStream(read(KEYSTORE, file)), password);
    } catch (IOException e) {
      throw new InvalidInputException(
          e.getCause() instanceof UnrecoverableKeyException
              ? "The password does not open the keystore %s. Check the file that %s names."
                  .formatted(file, PASSWORD_FILE)
              : "%s is not a PKCS12 or JKS keystore. Convert PEM files with openssl pkcs12 -export."
                  .formatted(file),
          e);
    }
    for (String alias : Collections.list(store.aliases())) {
      if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        return store;
      }
    }
    throw new InvalidInputException(
        "The keystore %s holds no private key. Use one with the server's key as well as its certificate."
            .formatted(file));
  }

  private static byte[] read(String setting, String file) {
    try {
      return Files.readAllBytes(Path.of(file));
    } catch (IOException e) {
      throw new InvalidInputException(
          "Cannot read %s, which %s names. Check that it is a file, and that this user may read it."
              .formatted(file, setting),
          e);
    }
  }
}
