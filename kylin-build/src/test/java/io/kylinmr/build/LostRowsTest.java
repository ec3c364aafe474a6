package io.kylinmr.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.FlatTableCounts;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LostRowsTest {
  private static List<String> sentences(String filter, long factRows, long dropped, long left) {
    Table table = new Table(TableName.parse("T"), List.of(new Column("K", DataType.BIGINT)), false);
    Join join =
        new Join(
            "L",
            table,
            Join.Kind.LOOKUP,
            Join.Type.INNER,
            List.of(new ColumnRef("L", "K", DataType.BIGINT)),
            List.of(new ColumnRef("F", "K", DataType.BIGINT)));
    return LostRows.sentences(
        new Model("m", "F", table, List.of(join), filter, false, null),
        new FlatTableCounts(left, 0, factRows, 0, Map.of("L", dropped)));
  }

  @Test
  void aBuildThatLostNothingSaysNothing() {
    assertThat(sentences("K > 1", 5, 0, 5)).isEmpty();
    assertThat(sentences("", 0, 0, 0)).isEmpty();
  }

  @Test
  void eachRowCountsWhereItWasLost() {
    assertThat(sentences("K > 1", 5000, 1200, 3799))
        .containsExactly(
            "The inner join to L dropped 1,200 rows that had no match.",
            "The model's filter left out 1 of 3,800 rows.");
  }

  @Test
  void anEmptySegmentIsBlamedOnWhatEmptiedIt() {
    assertThat(sentences("K > 1", 5, 5, 0)).last().asString().startsWith("The joins left no rows");
    assertThat(sentences("K > 1", 5, 2, 0)).last().asString().contains("meets the model's filter");
  }
}
