package io.kylinmr.query.runtime;

import io.kylinmr.cube.encoding.Values;
import io.kylinmr.query.api.UnanswerableException;
import java.time.LocalDateTime;

/** A query has read a timestamp that it cannot hold. The message quotes it. */
public final class FineTimestampException extends UnanswerableException {
  private static final long serialVersionUID = 1L;

  FineTimestampException(LocalDateTime time) {
    super(
        "The timestamp %s is finer than a millisecond, which queries cannot tell apart. Round that column in a view."
            .formatted(Values.show(time)));
  }
}
