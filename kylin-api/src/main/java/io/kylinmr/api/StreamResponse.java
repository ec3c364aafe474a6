package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cube's live stream, as the server that answers has it.
 *
 * @param state off, starting, recovering, live, slowed, halted, paused or stopping
 * @param problem what holds it up
 * @param lagOffsets how many the topic has past those in answers
 * @param lagMillis for how long answers have lacked a message, or the broker has been silent
 * @param job the one that is building the next segment
 * @param badMessages in the segments and the tail
 * @param lastBad the last few in the tail; only for the project's admins
 */
public record StreamResponse(
    String cube,
    String state,
    @Nullable String problem,
    @JsonProperty("lag_offsets") long lagOffsets,
    @JsonProperty("lag_millis") long lagMillis,
    @JsonProperty("tail_messages") long tailMessages,
    @JsonProperty("tail_bytes") long tailBytes,
    @Nullable String job,
    @JsonProperty("bad_messages") long badMessages,
    @JsonProperty("last_bad") List<BadMessagesResponse.Message> lastBad) {}
