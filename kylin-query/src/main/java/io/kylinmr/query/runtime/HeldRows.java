package io.kylinmr.query.runtime;

import org.jspecify.annotations.Nullable;

/** The memory that one operator holds of its query's budget. */
final class HeldRows {
  /** A place in a hash table or a sorted list. */
  static final int ENTRY_BYTES = 48;

  private final QueryBudget budget;
  private long bytes;

  HeldRows(QueryBudget budget) {
    this.budget = budget;
  }

  void add(@Nullable Object row) {
    addBytes(ENTRY_BYTES + QueryBudget.sizeOf(row));
  }

  void remove(@Nullable Object row) {
    addBytes(-ENTRY_BYTES - QueryBudget.sizeOf(row));
  }

  void addBytes(long more) {
    bytes += more;
    if (more > 0) {
      budget.reserve(more);
    } else if (more < 0) {
      budget.release(-more);
    }
  }

  void release() {
    addBytes(-bytes);
  }
}
