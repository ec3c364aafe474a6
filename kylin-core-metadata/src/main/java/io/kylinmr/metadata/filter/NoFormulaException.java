package io.kylinmr.metadata.filter;

/** Names the part of an expression that no formula is sure to match. It is no error. */
public final class NoFormulaException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public NoFormulaException(String part) {
    super(part);
  }
}
