package io.kylinmr.service.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Makes up a hash for each name that has no password. SCRAM shows a hash's salt and cost to anyone,
 * so a name gets the same salt at every try and on every server, and the cost of some real user.
 */
final class Decoys {
  private static final int SALT_DIGITS = 32;

  private final String key;
  private final List<PasswordHash> models;

  /** {@code key} is a secret of the installation. */
  Decoys(String key, List<User> users) {
    this.key = key;
    models =
        users.stream()
            .flatMap(user -> Stream.ofNullable(user.password()))
            .sorted(Comparator.comparing(PasswordHash::converted))
            .toList();
  }

  /** {@code iterations} is the cost if nobody has a password. */
  PasswordHash of(String userKey, int iterations) {
    String digits =
        Hashing.hmacSha256(("decoy" + key).getBytes(UTF_8)).hashString(userKey, UTF_8).toString();
    // A share of the list, so that few names change their cost when a user is added.
    long share = Long.parseLong(digits.substring(0, 8), 16);
    PasswordHash model =
        models.isEmpty()
            ? new PasswordHash(iterations, "", "", "", false)
            : models.get((int) ((share * models.size()) >> Integer.SIZE));
    return model.decoy(digits.substring(SALT_DIGITS));
  }
}
