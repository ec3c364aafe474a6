package io.kylinmr.metadata.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;

/** The cache with which a {@link MetadataStore} avoids reading an unchanged document again. */
public final class DocumentCache {
  private DocumentCache() {}

  /** Every query reads the catalog and its cubes' states. Old jobs and pages of the log expire. */
  public static <V> Cache<String, V> create() {
    return CacheBuilder.newBuilder()
        .maximumSize(1000)
        .expireAfterAccess(Duration.ofMinutes(1))
        .softValues()
        .build();
  }
}
