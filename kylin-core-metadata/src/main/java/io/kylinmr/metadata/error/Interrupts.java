package io.kylinmr.metadata.error;

import java.io.IOException;
import java.io.InterruptedIOException;

/** For code that waits, but whose callers expect only an {@link IOException}. */
public final class Interrupts {
  private Interrupts() {}

  /** Marks the thread as interrupted again, and returns the exception to throw. */
  public static InterruptedIOException asIoException(String message) {
    Thread.currentThread().interrupt();
    return new InterruptedIOException(message);
  }
}
