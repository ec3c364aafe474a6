/** Tells people and programs that a job has ended. */
@NullMarked
package io.kylinmr.service.notice;

import org.jspecify.annotations.NullMarked;
