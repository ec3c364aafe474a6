package io.kylinmr.metadata.settings;

import io.kylinmr.metadata.error.Suggestions;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Suggests the key that a misspelt one stands for, and recognizes keys that hold secrets. */
public final class SettingKeys {
  private static final String SECRET_WORD = "pass|pwd|secret|token|credential|auth";
  private static final Pattern SECRET_KEY =
      Pattern.compile("(?i)" + SECRET_WORD + "|(\\b|access|api)key\\b|url$");

  /** As in password=x, Beeline's -p x, and user:x@host. */
  private static final Pattern SECRET_VALUE =
      Pattern.compile("(?i)(" + SECRET_WORD + ")\\w*+\\s*+=|(^|\\s)-p\\s|:[^\\s:@]*+@");

  private SettingKeys() {}

  /** " Did you mean 'x'?" to append to a sentence, or nothing if no key is near. */
  public static String didYouMean(String given, Collection<String> known) {
    return nearest(given, known).map(key -> " Did you mean '" + key + "'?").orElse("");
  }

  /**
   * The key that was probably meant, whatever its separators and whether or not it has "kylin." in
   * front. A known key that ends with a dot stands for all that begin so.
   */
  public static Optional<String> nearest(String given, Collection<String> known) {
    Map<String, String> whole = new HashMap<>();
    Map<String, String> prefixes = new HashMap<>();
    known.forEach(key -> (key.endsWith(".") ? prefixes : whole).put(letters(key), key));
    Optional<String> found = Suggestions.nearest(letters(given), whole.keySet()).map(whole::get);
    for (int dot = given.indexOf('.');
        found.isEmpty() && dot > 0;
        dot = given.indexOf('.', dot + 1)) {
      String rest = given.substring(dot + 1);
      found =
          Suggestions.nearest(letters(given.substring(0, dot)), prefixes.keySet())
              .map(prefix -> prefixes.get(prefix) + rest);
    }
    return found;
  }

  /** Whether the value must stay out of messages. An address may have a login or a token in it. */
  public static boolean maySetSecret(String key, String value) {
    return SECRET_KEY.matcher(key).find() || SECRET_VALUE.matcher(value).find();
  }

  private static String letters(String key) {
    return key.toLowerCase(Locale.ROOT).replaceAll("[\\W_]", "").replaceFirst("^kylin", "");
  }
}
