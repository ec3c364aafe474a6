package io.kylinmr.query.plan;

/**
 * Why one cube cannot answer. The message continues a sentence that starts with the cube's name.
 */
final class CubeMismatch extends RuntimeException {
  private static final long serialVersionUID = 1L;

  CubeMismatch(String what) {
    super(what, null, false, false);
  }
}
