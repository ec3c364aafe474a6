package io.kylinmr.metadata.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.zip.CRC32C;

/** The CRC-32C by which stored text and rows show damage. */
public final class Checksums {
  private Checksums() {}

  /** Of these parts, end to end. */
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
