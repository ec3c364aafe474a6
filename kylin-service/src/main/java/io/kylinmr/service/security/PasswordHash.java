package io.kylinmr.service.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.text.Normalizer;
import java.util.HexFormat;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * PBKDF2 with HMAC-SHA256, over the password in Unicode's form NFC and the salt's text, both in
 * UTF-8. The hash is in hexadecimal.
 */
record PasswordHash(int iterations, String salt, String hash) {
  private static final int BITS = 256;

  static PasswordHash of(String password, int iterations) {
    String salt = Secrets.random();
    return new PasswordHash(iterations, salt, hash(password, salt, iterations));
  }

  /** Matches nothing, but takes as long to say so as a real one. */
  static PasswordHash decoy(int iterations) {
    return new PasswordHash(iterations, "none", "");
  }

  boolean matches(String password) {
    return Secrets.same(hash(password, salt, iterations), hash);
  }

  @Override
  public String toString() {
    return "(a password's hash)";
  }

  private static String hash(String password, String salt, int iterations) {
    char[] composed = Normalizer.normalize(password, Normalizer.Form.NFC).toCharArray();
    try {
      return HexFormat.of()
          .formatHex(
              SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                  .generateSecret(new PBEKeySpec(composed, salt.getBytes(UTF_8), iterations, BITS))
                  .getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java lacks PBKDF2", e);
    }
  }
}
