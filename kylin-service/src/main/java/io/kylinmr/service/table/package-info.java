/** A project's source tables: loading, importing and profiling them. */
@NullMarked
package io.kylinmr.service.table;

import org.jspecify.annotations.NullMarked;
