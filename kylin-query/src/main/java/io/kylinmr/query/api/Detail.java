package io.kylinmr.query.api;

import java.util.List;

/**
 * The query that lists the rows behind one row of an answer.
 *
 * @param leftOut the columns of those rows that it does not select, because no cube keeps them
 * @param answerable false if no cube keeps such rows, so that the query would be refused
 */
public record Detail(String sql, List<String> leftOut, boolean answerable) {}
