package io.kylinmr.source.kafka.json;

/** Says why a message gives no row. A topic may have millions, so it has no stack trace. */
public final class BadMessageException extends Exception {
  private static final long serialVersionUID = 1;

  BadMessageException(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
