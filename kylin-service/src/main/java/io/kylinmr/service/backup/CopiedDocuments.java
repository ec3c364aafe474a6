package io.kylinmr.service.backup;

import io.kylinmr.job.EndedJobs;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.stream.StreamSwitches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The metadata documents that are copied as they are. */
final class CopiedDocuments {
  static final String CATALOG = "catalog";
  static final String USERS = "users";

  private static final List<String> FOLDERS = List.of("inferred-table");

  private CopiedDocuments() {}

  /** The keys of those that need not be of the same instant as the cubes. */
  static List<String> independentKeysIn(MetadataStore store) throws IOException {
    List<String> keys = new ArrayList<>(EndedJobs.keysIn(store));
    keys.add(StreamSwitches.KEY);
    for (String folder : FOLDERS) {
      store.list(folder).forEach(name -> keys.add(folder + "/" + name));
    }
    return keys;
  }

  static Optional<String> textOf(MetadataStore store, String key) throws IOException {
    return store.get(key).map(MetadataStore.Entry::content);
  }

  /** Never overwrites a document, and says whether both stores now have the same. */
  static boolean copy(String key, MetadataStore from, MetadataStore to) throws IOException {
    Optional<String> text = textOf(from, key);
    return (text.isPresent() && to.compareAndSet(key, MetadataStore.ABSENT, text.get()))
        || textOf(to, key).equals(text);
  }
}
