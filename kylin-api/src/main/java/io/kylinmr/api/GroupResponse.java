package io.kylinmr.api;

import java.util.List;
import java.util.Map;

/** A group. {@code members} leaves out those whom only the directory lists. */
public record GroupResponse(String name, List<String> members, Map<String, String> roles) {}
