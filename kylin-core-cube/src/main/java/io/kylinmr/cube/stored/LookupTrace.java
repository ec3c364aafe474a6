package io.kylinmr.cube.stored;

import java.util.List;
import java.util.Map;

/**
 * What a segment remembers of snapshots besides its own. After a merge or a lookup refresh, its own
 * are no longer the ones that its cells were built from. Columns are named ALIAS.COLUMN.
 *
 * @param supersedes the ids of the segments whose snapshots add nothing to this one's
 * @param columnsWithNulls those that had a NULL in any snapshot that its cells were built from
 * @param digests of each column that was the same in all those snapshots
 */
public record LookupTrace(
    List<String> supersedes, List<String> columnsWithNulls, Map<String, Long> digests) {}
