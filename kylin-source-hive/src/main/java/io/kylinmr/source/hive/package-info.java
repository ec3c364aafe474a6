/**
 * A segment's flat table, made by Hive. It holds the rows that plain SQL gives for the model's
 * joins, filter and range, in the declared types; a type that would change a value is refused.
 *
 * <pre>
 * kylin_intermediate_ID               the flat table, in ORC
 * kylin_intermediate_ID_lost          why each other row in range was left out
 * kylin_intermediate_ID_even          the redistributed flat table, read instead once complete
 * kylin_intermediate_ID_lookup_N      a copy of a lookup that HCatalog cannot read as Hive does
 * </pre>
 */
@NullMarked
package io.kylinmr.source.hive;

import org.jspecify.annotations.NullMarked;
