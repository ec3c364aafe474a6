package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A piece of storage that nothing needs. */
public record GarbageResponse(
    String kind, String name, @JsonProperty("size_bytes") long sizeBytes, String origin) {}
