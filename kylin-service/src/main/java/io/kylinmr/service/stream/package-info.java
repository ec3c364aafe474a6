/**
 * Keeps the live tails of cubes on streams, and hands them over to ordinary builds.
 *
 * <p>A tail is shown only from a cut at exactly the end of the cube's segments, so no message is
 * missing or doubled. It is shown only once it has all that an earlier answer may have had, so no
 * answer goes back in time. The count of its messages is stored, since its topic may lose some.
 */
@NullMarked
package io.kylinmr.service.stream;

import org.jspecify.annotations.NullMarked;
