package io.kylinmr.api;

import java.util.List;

/** One imported file. {@code columns} are as in the table's definition. */
public record ImportResponse(
    String file, String table, long rows, List<?> columns, List<String> notes) {}
