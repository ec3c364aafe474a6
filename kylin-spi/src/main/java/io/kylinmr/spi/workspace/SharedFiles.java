package io.kylinmr.spi.workspace;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Contents that several segments may have, each stored once as {@code AB/DIGEST.ID}, where AB
 * starts the SHA-256 and ID is never used twice. A content stays while any segment's folder has a
 * link to its digest.
 *
 * <p>No lock keeps a writer and a cleanup apart, on any servers. A writer makes its link, and then
 * relies only on a copy that has no mark {@code DIGEST.ID.doomed}. A cleanup makes that mark, and
 * then looks for links. So either the writer sees the mark, or the cleanup sees the link.
 */
record SharedFiles(SharedFolder root) {
  /** The links of all the segments. */
  @FunctionalInterface
  interface Links {
    /** At least the digests whose links existed throughout the call. */
    Set<String> read() throws IOException;
  }

  private static final String DOOMED = ".doomed";
  private static final int DIGEST_LENGTH = 64;
  private static final Pattern NAME =
      Pattern.compile("\\p{XDigit}{64}\\.[-\\p{XDigit}]{36}(\\.doomed)?");

  boolean has(String digest) throws IOException {
    return !copiesOf(digest).isEmpty();
  }

  /** From any copy that is whole. {@code link} says in errors whose content it is. */
  byte[] read(String digest, String link) throws IOException {
    List<String> copies = copiesOf(digest);
    IOException unreadable = null;
    for (String copy : copies) {
      try {
        byte[] content = folderOf(digest).read(copy);
        if (Hashing.sha256().hashBytes(content).toString().equals(digest)) {
          return content;
        }
      } catch (InterruptedIOException e) {
        throw e;
      } catch (IOException e) {
        // A cleanup that began before the link was made may delete another copy than the writer's.
        if (folderOf(digest).exists(copy)) {
          // HDFS refuses to read a damaged copy, which stays beside the one that a rebuild adds.
          unreadable = e;
        }
      }
    }
    if (unreadable != null) {
      throw unreadable;
    }
    throw new IOException(
        "%s is %s: its content is %s.*. Build its segment again."
            .formatted(
                link, copies.isEmpty() ? "missing" : "damaged", folderOf(digest).describe(digest)));
  }

  /** Takes a file away, for which the caller has made a link. */
  void take(SharedFolder from, String name, String digest) throws IOException {
    SharedFolder folder = folderOf(digest);
    for (String copy : copiesOf(digest)) {
      if (!folder.exists(copy + DOOMED) && isWhole(copy, digest)) {
        from.child(name).delete();
        return;
      }
    }
    from.move(name, folder, digest + "." + UUID.randomUUID());
  }

  /** A rebuild is how damage is mended, so it must not rely on a damaged copy. */
  private boolean isWhole(String copy, String digest) {
    try (HashingInputStream in =
        new HashingInputStream(Hashing.sha256(), folderOf(digest).open(copy))) {
      ByteStreams.exhaust(in);
      return in.hash().toString().equals(digest);
    } catch (IOException goneOrDamaged) {
      return false;
    }
  }

  /** The size of each copy that has no link, by its place. */
  Map<String, Long> unused(Links links) throws IOException {
    return sizesOf(unlinked(names(), links));
  }

  /** Deletes those, and returns them. */
  Map<String, Long> deleteUnused(Links links) throws IOException {
    List<String> candidates = unlinked(names(), links);
    for (String copy : candidates) {
      folderOf(copy).write(copy + DOOMED, new byte[0]);
    }
    List<String> unused = unlinked(candidates, links);
    Map<String, Long> sizes = sizesOf(unused);
    for (String copy : unused) {
      // A mark must outlast its copy, also where that is spared: another cleanup may not spare it.
      folderOf(copy).child(copy).delete();
      folderOf(copy).child(copy + DOOMED).delete();
    }
    return sizes;
  }

  private static List<String> unlinked(List<String> copies, Links links) throws IOException {
    Set<String> linked = copies.isEmpty() ? Set.of() : links.read();
    return copies.stream()
        .filter(copy -> !linked.contains(copy.substring(0, DIGEST_LENGTH)))
        .toList();
  }

  /** Of all copies, and of those that have left only their mark. */
  private List<String> names() throws IOException {
    Set<String> names = new TreeSet<>();
    for (String folder : root.list("")) {
      root.child(folder).list(folder).stream()
          .filter(NAME.asMatchPredicate())
          .forEach(name -> names.add(name.replace(DOOMED, "")));
    }
    return List.copyOf(names);
  }

  private Map<String, Long> sizesOf(List<String> copies) throws IOException {
    Map<String, Long> sizes = new TreeMap<>();
    for (String copy : copies) {
      sizes.put(folderOf(copy).describe(copy), folderOf(copy).child(copy).bytes());
    }
    return sizes;
  }

  private List<String> copiesOf(String digest) throws IOException {
    return folderOf(digest).list(digest).stream().filter(name -> !name.endsWith(DOOMED)).toList();
  }

  private SharedFolder folderOf(String digestOrCopy) {
    return root.child(digestOrCopy.substring(0, 2));
  }
}
