package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import io.kylinmr.api.OperationResponse;
import io.kylinmr.api.OperationResponse.SegmentRef;
import java.util.ArrayList;
import java.util.List;

/** A cube's operations in columns and in words. */
public final class HistoryView {
  private HistoryView() {}

  public static Rows rows(List<OperationResponse> operations) {
    Rows rows = new Rows("id", "time", "user", "operation", "added", "retired", "note");
    for (OperationResponse operation : operations) {
      rows.add(
          operation.id(),
          Units.moment(operation.time()),
          operation.user(),
          operation.operation(),
          brief(operation.added()),
          brief(operation.retired()),
          note(operation));
    }
    return rows;
  }

  /** What a rollback did. {@code history} has the operations that it undid. */
  public static List<String> rollback(OperationResponse rollback, List<OperationResponse> history) {
    List<String> lines = new ArrayList<>();
    for (long id : rollback.undoes()) {
      for (OperationResponse past : history) {
        if (past.id() == id) {
          lines.add(
              "Undid operation %s, the %s by %s at %s."
                  .formatted(id, past.operation(), past.user(), Units.moment(past.time())));
        }
      }
    }
    if (!rollback.added().isEmpty()) {
      lines.add("Brought back %s.".formatted(ranges(rollback.added())));
    }
    if (!rollback.retired().isEmpty()) {
      lines.add(retirement(rollback));
    }
    return lines;
  }

  public static String retirement(OperationResponse operation) {
    return "Retired %s.".formatted(ranges(operation.retired()));
  }

  public static String howToUndo(String cube, OperationResponse operation) {
    return "To undo, while history keeps the segments: kylin.sh rollback %s %s"
        .formatted(cube, operation.id());
  }

  private static String brief(List<SegmentRef> segments) {
    return segments.size() > 1 ? Units.count(segments.size(), "segment") : ranges(segments);
  }

  private static String ranges(List<SegmentRef> segments) {
    return SegmentView.ranges(segments.stream().map(SegmentRef::extent).toList());
  }

  private static String note(OperationResponse operation) {
    List<String> notes = new ArrayList<>();
    if (!operation.undoes().isEmpty()) {
      notes.add(
          "undoes " + operation.undoes().stream().map(String::valueOf).collect(joining(", ")));
    }
    if (operation.undoneBy() != null) {
      notes.add("undone by " + operation.undoneBy());
    } else if (!operation.retired().stream().allMatch(SegmentRef::stored)) {
      notes.add("too old to undo");
    }
    return String.join("; ", notes);
  }
}
