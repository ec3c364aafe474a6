/** The framing of messages: a letter, a length of four bytes that counts itself, and the fields. */
@NullMarked
package io.kylinmr.postgres.wire;

import org.jspecify.annotations.NullMarked;
