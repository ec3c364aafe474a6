package io.kylinmr.service.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.ongres.saslprep.SASLprep;
import java.security.GeneralSecurityException;
import java.text.Normalizer;
import java.util.HexFormat;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * A verifier of SCRAM-SHA-256 (RFC 7677), with which a password or a proof can be checked, but none
 * can be made. The salt is its text in UTF-8, and the keys are in hexadecimal.
 *
 * @param converted whether it was made from the plain PBKDF2 hash of an earlier release. Those took
 *     the password in Unicode's form NFC, not by SASLprep, and have more iterations than some
 *     clients of SCRAM accept
 */
record PasswordHash(
    int iterations, String salt, String storedKey, String serverKey, boolean converted)
    implements Credential {
  private static final int BITS = 256;

  static PasswordHash of(String password, int iterations) {
    return of(password, Secrets.random(), iterations);
  }

  static PasswordHash of(String password, String salt, int iterations) {
    byte[] salted = salted(prepared(password), salt, iterations);
    return new PasswordHash(iterations, salt, storedKeyOf(salted), serverKeyOf(salted), false);
  }

  /** Matches nothing, but looks like this one from outside, and takes as long to check. */
  PasswordHash decoy(String otherSalt) {
    return new PasswordHash(iterations, otherSalt, "00".repeat(BITS / Byte.SIZE), "", converted);
  }

  boolean matches(String password) {
    String text = converted ? composed(password) : prepared(password);
    return Secrets.same(storedKeyOf(salted(text, salt, iterations)), storedKey);
  }

  /** {@code exchange} is SCRAM's AuthMessage. */
  boolean isProvedBy(byte[] proof, String exchange) {
    byte[] clientKey = hmac(HexFormat.of().parseHex(storedKey), exchange);
    if (proof.length != clientKey.length) {
      return false;
    }
    for (int i = 0; i < clientKey.length; i++) {
      clientKey[i] ^= proof[i];
    }
    return Secrets.same(Hashing.sha256().hashBytes(clientKey).toString(), storedKey);
  }

  byte[] signatureOf(String exchange) {
    return hmac(HexFormat.of().parseHex(serverKey), exchange);
  }

  /** Each password that is set gets a new salt, which it keeps when it is hashed again. */
  boolean isOfSamePasswordAs(PasswordHash other) {
    return salt.equals(other.salt);
  }

  @Override
  public String toString() {
    return "(a password's hash)";
  }

  static String storedKeyOf(byte[] salted) {
    return Hashing.sha256().hashBytes(hmac(salted, "Client Key")).toString();
  }

  static String serverKeyOf(byte[] salted) {
    return HexFormat.of().formatHex(hmac(salted, "Server Key"));
  }

  private static byte[] hmac(byte[] key, String text) {
    return Hashing.hmacSha256(key).hashString(text, UTF_8).asBytes();
  }

  /** PostgreSQL's clients take a password that SASLprep refuses as it is. */
  private static String prepared(String password) {
    try {
      String prepared = new SASLprep().prepareStored(password);
      return prepared.isEmpty() ? composed(password) : prepared;
    } catch (IllegalArgumentException | IndexOutOfBoundsException refused) {
      return composed(password);
    }
  }

  private static String composed(String password) {
    return Normalizer.normalize(password, Normalizer.Form.NFC);
  }

  private static byte[] salted(String password, String salt, int iterations) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(
              new PBEKeySpec(password.toCharArray(), salt.getBytes(UTF_8), iterations, BITS))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java lacks PBKDF2", e);
    }
  }
}
