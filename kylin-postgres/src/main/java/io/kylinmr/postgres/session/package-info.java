/** A connection after its login: its statements, portals and transaction. */
@NullMarked
package io.kylinmr.postgres.session;

import org.jspecify.annotations.NullMarked;
