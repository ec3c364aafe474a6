package io.kylinmr.spi.workspace;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.dict.bytes.FileContent;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A segment's files, wherever their contents lie. In place of a binary file NAME that others may
 * have too, its folder has an empty link, {@code NAME@DIGEST}, to one of the {@link SharedFiles}.
 */
public final class SegmentFolder implements Folder {
  /** A smaller file takes no more room than its link would. */
  private static final int SMALLEST_SHARED = 4096;

  private static final Pattern LINK = Pattern.compile("(.+\\.bin)@(\\p{XDigit}{64})");

  private final SharedFolder own;
  private final SharedFiles shared;

  SegmentFolder(SharedFolder own, SharedFiles shared) {
    this.own = own;
    this.shared = shared;
  }

  /** The digests that a segment's folder has links to. */
  static List<String> linksIn(SharedFolder folder, String prefix) throws IOException {
    return folder.list(prefix).stream()
        .map(LINK::matcher)
        .filter(Matcher::matches)
        .map(link -> link.group(2))
        .toList();
  }

  public List<String> names() throws IOException {
    return own.list("").stream()
        .map(name -> LINK.matcher(name).replaceFirst("$1"))
        .distinct()
        .toList();
  }

  @Override
  public boolean exists(String name) throws IOException {
    Optional<String> link = linkOf(name);
    return link.isPresent() ? shared.has(link.get()) : own.exists(name);
  }

  @Override
  public byte[] read(String name) throws IOException {
    Optional<String> link = linkOf(name);
    return link.isPresent() ? shared.read(link.get(), describe(name)) : own.read(name);
  }

  @Override
  public String digest(String name) throws IOException {
    Optional<String> link = linkOf(name);
    return link.isPresent() ? link.get() : own.digest(name);
  }

  @Override
  public void write(String name, FileContent content) throws IOException {
    if (!isBinary(name)) {
      own.write(name, content);
      return;
    }
    for (String earlier : own.list(name + "@")) {
      own.child(earlier).delete();
    }
    Hasher hasher = Hashing.sha256().newHasher();
    own.write(name, out -> content.writeTo(hashing(out, hasher)));
    if (own.child(name).bytes() >= SMALLEST_SHARED) {
      String digest = hasher.hash().toString();
      own.write(name + "@" + digest, new byte[0]);
      shared.take(own, name, digest);
    }
  }

  private static OutputStream hashing(OutputStream file, Hasher hasher) {
    return new FilterOutputStream(file) {
      @Override
      public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        hasher.putBytes(bytes, start, length);
        out.write(bytes, start, length);
      }
    };
  }

  @Override
  public String describe(String name) {
    return own.describe(name);
  }

  /** A write that was cut short may have left both, and then the file itself counts. */
  private Optional<String> linkOf(String name) throws IOException {
    return isBinary(name) && !own.exists(name)
        ? linksIn(own, name + "@").stream().findFirst()
        : Optional.empty();
  }

  private static boolean isBinary(String name) {
    return name.endsWith(".bin");
  }
}
