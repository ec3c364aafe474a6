/** Proposals for a cube_desc, each a function from one design to a better one. */
@NullMarked
package io.kylinmr.advisor.advice;

import org.jspecify.annotations.NullMarked;
