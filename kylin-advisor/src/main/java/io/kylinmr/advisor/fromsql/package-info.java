/** Models and cubes made for a list of queries. */
@NullMarked
package io.kylinmr.advisor.fromsql;

import org.jspecify.annotations.NullMarked;
