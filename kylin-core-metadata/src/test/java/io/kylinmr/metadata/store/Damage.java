package io.kylinmr.metadata.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.kylinmr.metadata.error.UserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.SplittableRandom;

/** The ways in which stored bytes go bad. */
public enum Damage {
  FLIPPED,
  CUT_OFF,
  EXTENDED,
  ZEROED,
  /** A run of bytes that reads as a huge count, in any of our spellings of one. */
  HUGE_COUNT;

  /** Stores some bytes, and decodes them as the product does, into something comparable. */
  @FunctionalInterface
  public interface Decoder {
    Object decode(byte[] stored) throws Exception;
  }

  /** Each damaged copy of {@code whole} must give its value, or an error with all these words. */
  public static void assertNoticed(byte[] whole, int rounds, Decoder decoder, String... named)
      throws Exception {
    Object right = decoder.decode(whole);
    int refused = 0;
    for (int seed = 0; seed < rounds; seed++) {
      Damage damage = values()[seed % values().length];
      String which = "%s with seed %d".formatted(damage, seed);
      Object found;
      try {
        found = decoder.decode(damage.applyTo(whole, new SplittableRandom(seed)));
      } catch (IOException | UncheckedIOException | UserException e) {
        assertThat(e).as(which).hasMessageContainingAll(named);
        refused++;
        continue;
      } catch (RuntimeException | VirtualMachineError e) {
        throw new AssertionError(which, e);
      }
      assertThat(found).as(which).isEqualTo(right);
    }
    assertThat(refused).as("refusals").isGreaterThan(rounds / 3);
  }

  private byte[] applyTo(byte[] whole, SplittableRandom random) {
    byte[] bytes = whole.clone();
    // Headers have the counts, so they get more than their share.
    int at = random.nextInt(random.nextInt(4) == 0 ? Math.min(64, bytes.length) : bytes.length);
    int end = Math.min(bytes.length, at + 1 + random.nextInt(12));
    switch (this) {
      case FLIPPED -> bytes[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      case CUT_OFF -> bytes = Arrays.copyOf(bytes, random.nextBoolean() ? at : at / 512 * 512);
      case EXTENDED -> bytes = Bytes.concat(bytes, Arrays.copyOfRange(bytes, at, end));
      case ZEROED -> Arrays.fill(bytes, at, random.nextBoolean() ? end : bytes.length, (byte) 0);
      case HUGE_COUNT -> Arrays.fill(bytes, at, end, new byte[] {-1, 0x7F, '9'}[random.nextInt(3)]);
    }
    return bytes;
  }
}
