/**
 * Applies a folder that {@code metastore.sh backup} wrote, Apache Kylin's or ours. Only the folders
 * of definitions and {@code table_acl} are read; of the others, at most the files' names.
 */
@NullMarked
package io.kylinmr.service.migration;

import org.jspecify.annotations.NullMarked;
