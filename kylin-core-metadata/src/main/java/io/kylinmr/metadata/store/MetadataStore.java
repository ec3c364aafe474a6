package io.kylinmr.metadata.store;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Small documents under keys like {@code cube/sales}. A write is atomic, and durable once it
 * returns. A write that throws may still have happened, so read again before undoing anything.
 */
public interface MetadataStore {
  /** The version of a key that has no document. */
  long ABSENT = 0;

  /**
   * A document, with a version that every write raises. A key never has one version twice, not even
   * after a delete, so a new document's version may be anything above {@link #ABSENT}.
   */
  record Entry(String content, long version) {}

  Optional<Entry> get(String key) throws IOException;

  /** Writes only if the document is still at {@code expectedVersion}, and says whether it did. */
  boolean compareAndSet(String key, long expectedVersion, String content) throws IOException;

  /** Deletes only a document that is still at {@code expectedVersion}, and says whether it did. */
  boolean delete(String key, long expectedVersion) throws IOException;

  /** Where a document is, as the subject of an error message. */
  default String describe(String key) {
    return "The metadata document '" + key + "'";
  }

  /** Whether other processes may be using it at the same time. */
  default boolean isShared() {
    return true;
  }

  /** The names of the documents whose keys are {@code folder/name}, sorted. */
  List<String> list(String folder) throws IOException;
}
