package io.kylinmr.metadata.model;

import io.kylinmr.metadata.type.DataType;
import java.util.Optional;
import java.util.stream.IntStream;

/** Checks that join keys have types that a build and a query compare in the same way. */
public final class JoinKeys {
  private JoinKeys() {}

  /** What is wrong with the first pair of its keys that cannot be joined, and the way out. */
  public static Optional<String> faultOf(Join join) {
    return IntStream.range(0, join.primaryKey().size())
        .mapToObj(i -> faultOf(join.foreignKey().get(i), join.primaryKey().get(i)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  public static Optional<String> faultOf(ColumnRef foreign, ColumnRef primary) {
    return match(foreign.type(), primary.type()) || match(primary.type(), foreign.type())
        ? Optional.empty()
        : Optional.of(
            "%s is %s and %s is %s, and such keys cannot be matched exactly. Join on other columns, or cast one of them in a view"
                .formatted(foreign, foreign.type(), primary, primary.type()));
  }

  private static boolean match(DataType one, DataType other) {
    if (isExact(one) && isExact(other)) {
      // With more digits, their common type would round one of them.
      return Math.max(one.integerDigits(), other.integerDigits())
              + Math.max(one.scale(), other.scale())
          <= DataType.MAX_DECIMAL_DIGITS;
    } else if (one.isText()) {
      return other.isText() || other.isInteger() || other.kind() == DataType.Kind.DATE;
    }
    return switch (one.kind()) {
      case DOUBLE ->
          other.kind() == DataType.Kind.DOUBLE
              || (other.isInteger() && other.kind() != DataType.Kind.BIGINT);
      case TIMESTAMP -> other.kind() == one.kind() || other.kind() == DataType.Kind.DATE;
      default -> other.kind() == one.kind();
    };
  }

  private static boolean isExact(DataType type) {
    return type.isNumeric() && !type.isFloatingPoint();
  }
}
