package io.kylinmr.spi.workspace;

import io.kylinmr.spi.CleanupTarget;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The folders under one parent, each named by the id that it belongs to.
 *
 * @param shared what they link to, if they have links
 */
record FolderCleanup(
    Kind kind, Supplier<SharedFolder> parent, @Nullable Supplier<SharedFiles> shared)
    implements CleanupTarget {
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  @Override
  public List<Item> list() throws IOException {
    return parent.get().list("").stream()
        .filter(ID.asMatchPredicate())
        .map(id -> new Item(id, parent.get().describe(id)))
        .toList();
  }

  @Override
  public long bytesOf(Item item) throws IOException {
    return parent.get().child(item.owner()).bytes();
  }

  @Override
  public void delete(Item item) throws IOException {
    parent.get().child(item.owner()).delete();
  }

  @Override
  public Map<String, Long> unused(Set<String> without) throws IOException {
    return shared == null ? Map.of() : shared.get().unused(() -> links(without));
  }

  @Override
  public Map<String, Long> deleteUnused() throws IOException {
    return shared == null ? Map.of() : shared.get().deleteUnused(() -> links(Set.of()));
  }

  private Set<String> links(Set<String> without) throws IOException {
    Set<String> digests = new HashSet<>();
    for (String id : parent.get().list("")) {
      if (!without.contains(id)) {
        digests.addAll(SegmentFolder.linksIn(parent.get().child(id), ""));
      }
    }
    return digests;
  }
}
