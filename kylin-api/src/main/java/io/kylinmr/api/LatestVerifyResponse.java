package io.kylinmr.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cube's latest verify on this server.
 *
 * @param outdated whether the cube's segments have changed since; verdicts on those are left out
 */
public record LatestVerifyResponse(
    String user,
    long time,
    boolean running,
    boolean outdated,
    @Nullable String error,
    List<VerifyResponse> verdicts) {}
