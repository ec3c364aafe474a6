package io.kylinmr.storage.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.store.Damage;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

class BlockColumnTest {
  private static final BlockColumn COLUMN = new BlockColumn("F1", "M");
  private static final byte[] ROW = "1234".getBytes(UTF_8);
  private static final byte[] PART = "\1 6789 and some more".getBytes(UTF_8);

  @Test
  void theTimestampIsTheVersionAndAChecksumOfRowQualifierAndValue() {
    // These nine digits have the check value that CRC-32C is published with.
    assertThat(new BlockColumn("F1", "5").cell(ROW, "6789".getBytes(UTF_8)).getTimestamp())
        .isEqualTo(0x2_E306_9283L);
  }

  @Test
  void damageToARowKeyATimestampOrAValueIsNoticed() throws Exception {
    long stamp = COLUMN.cell(ROW, PART).getTimestamp();
    String[] named = {"The row", "of the HBase table KYLIN_T"};
    assertThat(read(COLUMN.cell(ROW, PART))).isEqualTo(PART);
    Damage.assertNoticed(PART, 500, part -> read(cell(ROW, stamp, part)), named);
    Damage.assertNoticed(ROW, 500, row -> read(cell(row, stamp, PART)), named);
    Damage.assertNoticed(
        Bytes.toBytes(stamp),
        500,
        time ->
            read(cell(ROW, Bytes.toLong(Arrays.copyOf(time, Long.BYTES)) & Long.MAX_VALUE, PART)),
        named);
  }

  @Test
  void anotherVersionOfTheChecksumOrOfTheBlockIsRefused() {
    String refusal =
        "The row 1234 of the HBase table KYLIN_T has format version %d, but this release reads version %d";
    assertThatThrownBy(() -> read(cell(ROW, 3L << Integer.SIZE, PART)))
        .hasMessageContaining(refusal, 3, 2);
    assertThatThrownBy(() -> read(cell(ROW, 1, PART))).hasMessageContaining(refusal, 0, 2);
    assertThatThrownBy(() -> read(COLUMN.cell(ROW, new byte[] {3})))
        .hasMessageContaining(refusal, 3, 2);
  }

  private static Cell cell(byte[] row, long timestamp, byte[] value) {
    return new KeyValue(row, COLUMN.familyBytes(), COLUMN.qualifierBytes(), timestamp, value);
  }

  private static byte[] read(Cell cell) throws IOException {
    return BlockColumn.blockOf(
            CellUtil.cloneRow(cell),
            Result.create(List.of(cell)),
            List.of(COLUMN),
            Place.own(TableName.valueOf("KYLIN_T")))
        .parts()
        .get(0);
  }
}
