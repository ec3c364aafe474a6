package io.kylinmr.dict;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotTest {
  private static final Table TABLE =
      new Table(
          TableName.parse("DB.T"),
          List.of(new Column("ID", DataType.BIGINT), new Column("NAME", DataType.parse("string"))),
          false);
  private static final List<String> BOTH = List.of("ID", "NAME");

  @Test
  void rowsComeBackFromTheFile() throws IOException {
    Snapshot read =
        Snapshot.fromFile(TABLE, snapshot(2L, "", null, "x", 1L, null, 1L, "x").toFile(), "test");

    assertThat(IntStream.range(0, read.rowCount()).mapToObj(row -> read.row(row, BOTH)))
        .containsExactly(
            List.of(2L, ""), Arrays.asList(null, "x"), Arrays.asList(1L, null), List.of(1L, "x"));
  }

  @Test
  void aRepeatedKeyIsFoundUnlessItHasANull() {
    Snapshot snapshot = snapshot(1L, "a", null, "c", 2L, "a", null, "c", 1L, "b");

    assertThat(snapshot.row(snapshot.duplicateKey(List.of("ID")).orElseThrow(), List.of("ID")))
        .containsExactly(1L);
    assertThat(snapshot.duplicateKey(BOTH)).isEmpty();
  }

  @Test
  void changedAndDeletedRowsAreMissingButAddedOnesAreNot() {
    Snapshot before = snapshot(1L, "a", 2L, "b", 3L, null, 9L, "z");

    assertThat(before.rowsMissingFrom(snapshot(3L, null, 0L, "new", 2L, "changed", 1L, "a"), BOTH))
        .containsExactly(1, 3);
  }

  @ParameterizedTest(name = "from {0}, {1} apart")
  @CsvSource({"-3, 1", "5, 1000", "9223372036854775800, 2", "-9223372036854775807, 1"})
  void anIndexFindsTheFirstRowOfAKeyWhetherOrNotKeysAreDense(long first, long step) {
    long last = first + 3 * step;
    SnapshotIndex index =
        new SnapshotIndex(snapshot(last, "a", null, "b", first, "c", last, "d"), List.of("ID"));
    RowBatch keys = new RowBatch(List.of(DataType.BIGINT));
    Stream.of(first, last, first + step, first - 1, last + 1, null, Long.MIN_VALUE, Long.MAX_VALUE)
        .forEach(key -> keys.add(Collections.singletonList(key)));
    int[] found = new int[keys.size()];

    index.find(List.of(keys.column(0)), keys.size(), found);

    assertThat(found).containsExactly(2, 0, -1, -1, -1, -1, -1, -1);
  }

  @Test
  void sharingValuesChangesNoRow() throws IOException {
    Snapshot plain = snapshot(1L, "a", 2L, null, 3L, "b", 4L, "a", 5L, "");
    Snapshot shared = plain.withSharedValues(BOTH);

    assertThat(shared.dataBytes()).isLessThan(plain.dataBytes());
    assertThat(shared.toFile()).isEqualTo(plain.toFile());
    assertThat(shared.row(3, BOTH)).containsExactly(4L, "a");
  }

  private static Snapshot snapshot(Object... values) {
    RowBatch batch = new RowBatch(TABLE.columns().stream().map(Column::type).toList());
    for (int i = 0; i < values.length; i += 2) {
      batch.add(Arrays.asList(values[i], values[i + 1]));
    }
    Snapshot snapshot = new Snapshot(TABLE);
    snapshot.add(batch);
    return snapshot;
  }
}
