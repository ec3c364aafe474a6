package io.kylinmr.spi.workspace;

import io.kylinmr.spi.CleanupTarget;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The folders under one parent, each named by the id that it belongs to. */
record FolderCleanup(Kind kind, Supplier<SharedFolder> parent) implements CleanupTarget {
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
}
