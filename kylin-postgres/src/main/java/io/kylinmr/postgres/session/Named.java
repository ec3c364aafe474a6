package io.kylinmr.postgres.session;

import io.kylinmr.postgres.type.SqlState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A session's prepared statements, or its portals, within their limits. */
final class Named<T> {
  /**
   * What is kept.
   *
   * @param missing the error for a name that is not here; {@code duplicate} for one that is
   */
  record Kind(String noun, int limit, SqlState missing, SqlState duplicate) {}

  private record Entry<T>(T value, long bytes) {}

  private static final long MAX_BYTES = 16 << 20;
  private static final int ENTRY_BYTES = 500;

  private final Kind kind;
  private final Quota memory;
  private final Consumer<T> closer;
  private final Map<String, Entry<T>> entries = new HashMap<>();
  private long bytes;

  Named(Kind kind, Quota memory, Consumer<T> closer) {
    this.kind = kind;
    this.memory = memory;
    this.closer = closer;
  }

  T get(String name) {
    Entry<T> entry = entries.get(name);
    if (entry == null) {
      throw kind.missing().error("There is no %s '%s'.", kind.noun(), name);
    }
    return entry.value();
  }

  /** The one without a name is replaced. */
  void put(String name, T value, long size) {
    if (name.isEmpty()) {
      remove(name);
    } else if (entries.containsKey(name)) {
      throw kind.duplicate().error("There is a %s '%s' already.", kind.noun(), name);
    }
    long needed = ENTRY_BYTES + 2L * name.length() + size;
    // The one without a name still works when the others have reached the limit.
    if ((!name.isEmpty() && entries.size() - (entries.containsKey("") ? 1 : 0) >= kind.limit())
        || bytes + needed > MAX_BYTES) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "A connection may have %d %ss, of %d MB in all. Close some.",
          kind.limit(), kind.noun(), MAX_BYTES >> 20);
    }
    if (!memory.tryTake(needed)) {
      throw SqlState.INSUFFICIENT_RESOURCES.error(
          "The server has no memory for another %s. Close some, or try again later.", kind.noun());
    }
    bytes += needed;
    entries.put(name, new Entry<>(value, needed));
  }

  void remove(String name) {
    Entry<T> entry = entries.remove(name);
    if (entry != null) {
      bytes -= entry.bytes();
      memory.giveBack(entry.bytes());
      closer.accept(entry.value());
    }
  }

  void removeIf(Predicate<T> unwanted) {
    for (String name : List.copyOf(entries.keySet())) {
      if (unwanted.test(get(name))) {
        remove(name);
      }
    }
  }

  void clear() {
    removeIf(value -> true);
  }
}
