package io.kylinmr.metadata.store;

import java.io.IOException;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One typed document of a {@link MetadataStore}, and the one compare-and-swap loop. It remembers
 * the value that it parsed last, so values must be immutable. Safe for many threads and many
 * servers.
 */
public final class StoredDocument<T> {
  /** It may run more than once, so it must check its own preconditions and touch nothing. */
  @FunctionalInterface
  public interface Change<T> {
    /** What to write in place of {@code current}, or empty to write nothing. */
    Optional<T> apply(Optional<T> current) throws IOException;
  }

  /** A value, and the version at which it was read. */
  public record Versioned<T>(T value, long version) {}

  private record Parsed<T>(MetadataStore.Entry entry, T value) {}

  private final MetadataStore store;
  private final String key;
  private final Json<T> format;
  private final boolean confirmsFailedWrites;
  private volatile @Nullable Parsed<T> latest;

  public StoredDocument(MetadataStore store, String key, Json<T> format) {
    this(store, key, format, false);
  }

  private StoredDocument(
      MetadataStore store, String key, Json<T> format, boolean confirmsFailedWrites) {
    this.store = store;
    this.key = key;
    this.format = format;
    this.confirmsFailedWrites = confirmsFailedWrites;
  }

  /** A write that throws may have happened. This view then reads again, and goes on if it did. */
  public StoredDocument<T> confirmingFailedWrites() {
    return new StoredDocument<>(store, key, format, true);
  }

  public Optional<T> get() throws IOException {
    return parse(store.get(key));
  }

  public Optional<Versioned<T>> getVersioned() throws IOException {
    Optional<MetadataStore.Entry> entry = store.get(key);
    return parse(entry).map(value -> new Versioned<>(value, versionOf(entry)));
  }

  /**
   * Saves what {@code change} makes of the value, if that differs, and returns it. The rules of
   * {@link Change} apply.
   *
   * @param initial stands for a document that does not exist
   */
  public T update(T initial, UnaryOperator<T> change) throws IOException {
    return update(
            current -> {
              T base = current.orElse(initial);
              return Optional.of(change.apply(base)).filter(next -> !next.equals(base));
            })
        .orElse(initial);
  }

  /** Writes whatever {@code change} gives, and returns the value that the document then has. */
  public Optional<T> update(Change<T> change) throws IOException {
    // A swap fails only because another succeeded, so this cannot spin without progress.
    while (true) {
      Optional<MetadataStore.Entry> entry = store.get(key);
      Optional<T> current = parse(entry);
      Optional<T> next = change.apply(current);
      if (next.isEmpty() || compareAndSet(versionOf(entry), next.get())) {
        return next.or(() -> current);
      }
    }
  }

  /** Writes only if the document is still at {@code version}, and says whether it did. */
  public boolean compareAndSet(long version, T value) throws IOException {
    String content = format.write(value);
    try {
      return store.compareAndSet(key, version, content);
    } catch (IOException e) {
      if (confirmsFailedWrites
          && store
              .get(key)
              .filter(now -> now.version() != version && now.content().equals(content))
              .isPresent()) {
        return true;
      }
      throw e;
    }
  }

  /** Deletes the document, even a damaged one, if there is any. */
  public void delete() throws IOException {
    Optional<MetadataStore.Entry> entry = store.get(key);
    while (entry.isPresent() && !store.delete(key, entry.get().version())) {
      entry = store.get(key);
    }
  }

  private Optional<T> parse(Optional<MetadataStore.Entry> entry) throws IOException {
    if (entry.isEmpty()) {
      return Optional.empty();
    }
    // Every query reads its cubes, and one of many segments takes longer to parse than to query.
    Parsed<T> known = latest;
    if (known == null || !known.entry().equals(entry.get())) {
      known = new Parsed<>(entry.get(), format.read(entry.get().content(), store.describe(key)));
    }
    // With the store's own copy of the text, which the next comparison need not read through.
    latest = new Parsed<>(entry.get(), known.value());
    return Optional.of(known.value());
  }

  private static long versionOf(Optional<MetadataStore.Entry> entry) {
    return entry.map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
  }
}
