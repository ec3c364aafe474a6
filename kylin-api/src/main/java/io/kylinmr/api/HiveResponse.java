package io.kylinmr.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of one Hive statement, and whether it had more rows than were allowed. */
public record HiveResponse(
    List<String> columns, List<List<@Nullable String>> rows, boolean truncated) {}
