/** Changes and inspections of a cube that need no job. */
@NullMarked
package io.kylinmr.service.cube;

import org.jspecify.annotations.NullMarked;
