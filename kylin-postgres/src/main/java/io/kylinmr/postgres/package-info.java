/**
 * Version 3.0 of PostgreSQL's protocol, over the query service: the port, and a connection up to
 * its login. Each connection has a thread.
 */
@NullMarked
package io.kylinmr.postgres;

import org.jspecify.annotations.NullMarked;
