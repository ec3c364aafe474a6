/**
 * Whole installations as folders of files, in a form that does not depend on the runtime.
 *
 * <pre>
 * manifest.json           every other file's size and SHA-256; written last
 * metadata/               documents, as the embedded runtime stores them
 * segments/ID/blocks.bin  a segment's cells, in storage order
 * segments/ID/files/      its dictionaries, snapshots and plans, unchanged
 * tables/DB.T/table.json  an imported table's columns, and its files' names and times
 * tables/DB.T/files/      its ORC files, unchanged
 * </pre>
 */
@NullMarked
package io.kylinmr.service.backup;

import org.jspecify.annotations.NullMarked;
