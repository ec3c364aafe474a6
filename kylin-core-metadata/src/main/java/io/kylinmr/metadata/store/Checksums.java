package io.kylinmr.metadata.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.zip.CRC32C;

/** CRC-32C checksums, which detect damage to stored text and rows. */
public final class Checksums {
  private Checksums() {}

  /** The checksum of the parts, concatenated. */
  public static int of(byte[]... parts) {
    CRC32C checksum = new CRC32C();
    for (byte[] part : parts) {
      checksum.update(part);
    }
    return (int) checksum.getValue();
  }

  /** Eight hexadecimal digits. */
  static String ofText(String text) {
    return HexFormat.of().toHexDigits(of(text.getBytes(UTF_8)));
  }
}
