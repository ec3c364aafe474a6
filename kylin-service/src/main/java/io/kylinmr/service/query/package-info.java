/** Runs queries for a caller, whatever the protocol. */
@NullMarked
package io.kylinmr.service.query;

import org.jspecify.annotations.NullMarked;
