package io.kylinmr.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rule, for either a user or a group.
 *
 * @param columns those that it hides, or that its condition reads
 * @param reach the tables that it applied to when it was made
 * @param fault why it no longer fits its project
 */
public record RuleResponse(
    long id,
    String project,
    @Nullable String user,
    @Nullable String group,
    String kind,
    String table,
    List<String> columns,
    String condition,
    List<String> reach,
    @Nullable String fault) {}
