/**
 * Real Hive inside this process, with no socket and no child process. It writes only under its
 * home.
 *
 * <pre>
 * metastore/             a Derby database in Hive's own schema
 * metastore.incomplete   present until the first start has finished
 * warehouse/             the files of managed tables
 * scratch/               temporary files, deleted at each start
 * </pre>
 */
@NullMarked
package io.kylinmr.hive.embedded;

import org.jspecify.annotations.NullMarked;
