package io.kylinmr.storage.hbase;

import io.kylinmr.metadata.store.Damage;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentRowTest {
  private static final String CONTENT = "{\"status\":\"RUNNING\",\"rows\":1234567}";

  @ParameterizedTest
  @ValueSource(strings = {"head", "0"})
  void damageToAColumnIsNoticed(String column) throws Exception {
    Put put =
        (Put)
            DocumentRow.of("meta", "job/a", Result.EMPTY_RESULT)
                .replacement(CONTENT, 1, 1)
                .getAction();
    Cell whole = put.get(DocumentRow.family(), Bytes.toBytes(column)).get(0);
    Damage.assertNoticed(
        CellUtil.cloneValue(whole),
        1000,
        value -> {
          Cell damaged =
              new KeyValue(put.getRow(), DocumentRow.family(), Bytes.toBytes(column), value);
          List<Cell> cells =
              put.getFamilyCellMap().get(DocumentRow.family()).stream()
                  .map(cell -> cell.equals(whole) ? damaged : cell)
                  .sorted(CellComparator.getInstance())
                  .toList();
          DocumentRow row = DocumentRow.of("meta", "job/a", Result.create(cells));
          return row.exists() ? row.version() + row.content() : "deleted";
        },
        "The row 'job/a' of the HBase table meta is damaged");
  }
}
