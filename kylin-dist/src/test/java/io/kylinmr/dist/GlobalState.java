package io.kylinmr.dist;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the static fields whose values can change, by looking at what they really hold. */
final class GlobalState {
  /**
   * Other people's classes that are known to be constant once made. Any other counts as mutable.
   */
  private static final Pattern CONSTANT =
      Pattern.compile(
          String.join(
              "|",
              "java\\.lang\\.(String|Boolean|Character|Byte|Short|Integer|Long|Float|Double|Class)",
              "java\\.(math|time|lang\\.invoke|lang\\.reflect)\\..*",
              "java\\.util\\.(regex\\.Pattern|HexFormat|Locale)",
              ".*Logger",
              "com\\.google\\.common\\.(base|hash|io|escape)\\..*",
              "com\\.google\\.common\\.net\\.PercentEscaper",
              "net\\.jpountz\\.xxhash\\.XXHash64.*",
              // These are configured once, and then only cache.
              "com\\.fasterxml\\.jackson\\.(core|databind)\\.[a-z.]*(JsonFactory|ObjectMapper|JsonMapper|ObjectReader|ObjectWriter)",
              "org\\.apache\\.(calcite|commons\\.(csv|text))\\..*"));

  private static final Pattern UNMODIFIABLE =
      Pattern.compile(
          "java\\.util\\.(ImmutableCollections\\$|Collections\\$(Unmodifiable|Empty)).*|com\\.google\\.common\\.collect\\..*Immutable.*");

  private GlobalState() {}

  /** As {@code Class.FIELD}. */
  static Stream<String> in(Class<?> type) {
    return Stream.of(type.getDeclaredFields())
        .filter(field -> Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
        .filter(field -> canChange(field, null, Sets.newIdentityHashSet()))
        .map(field -> type.getSimpleName() + "." + field.getName());
  }

  private static boolean canChange(Field field, Object owner, Set<Object> seen) {
    if (!Modifier.isFinal(field.getModifiers())) {
      return true;
    }
    // Java has no other way to write a table of numbers.
    if (field.getType().isArray()) {
      return !Modifier.isPrivate(field.getModifiers());
    }
    try {
      field.setAccessible(true);
      return canChange(field.get(owner), seen);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  private static boolean canChange(Object value, Set<Object> seen) {
    if (value == null || value instanceof Enum<?> || !seen.add(value)) {
      return false;
    }
    Class<?> type = value.getClass();
    if (value instanceof Optional<?> optional) {
      return canChange(optional.orElse(null), seen);
    }
    if (type.getName().equals("java.util.KeyValueHolder")) {
      return canChange(((Map.Entry<?, ?>) value).getValue(), seen);
    }
    if (value instanceof ImmutableRangeSet<?>) {
      return false;
    }
    if (UNMODIFIABLE.matcher(type.getName()).matches()) {
      Collection<?> parts =
          value instanceof Map<?, ?> map
              ? map.values()
              : value instanceof Multimap<?, ?> many ? many.values() : (Collection<?>) value;
      return parts.stream().anyMatch(part -> canChange(part, seen));
    }
    if (type.getName().startsWith("io.kylinmr.")) {
      return Stream.of(type.getDeclaredFields())
          .filter(field -> !Modifier.isStatic(field.getModifiers()))
          .anyMatch(field -> canChange(field, value, seen));
    }
    return !type.isSynthetic() && !CONSTANT.matcher(type.getName()).matches();
  }
}
