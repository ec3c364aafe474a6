/** The latest queries of each project, kept in the metadata store. */
@NullMarked
package io.kylinmr.advisor.log;

import org.jspecify.annotations.NullMarked;
