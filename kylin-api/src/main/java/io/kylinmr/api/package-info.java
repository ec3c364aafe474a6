/**
 * The JSON bodies that the REST API and the command line share. A record's components are the
 * body's fields, in order. Times are epoch milliseconds.
 *
 * <p>A request may lack any field, so the server checks for nulls. Definitions have no records,
 * because they are users' own documents.
 */
@NullMarked
package io.kylinmr.api;

import org.jspecify.annotations.NullMarked;
