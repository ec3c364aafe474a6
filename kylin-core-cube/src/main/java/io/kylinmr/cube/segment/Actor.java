package io.kylinmr.cube.segment;

/** Who changes a cube, and when, in epoch milliseconds. */
public record Actor(String user, long at) {
  /** Kylin's name for what the server does by itself. */
  public static final String SYSTEM = "SYSTEM";
}
