package io.kylinmr.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrcInputTest {
  private static final TypeDescription SCHEMA =
      TypeDescription.fromString(
          "struct<a:bigint,b:string,c:double,d:decimal(18,2),e:decimal(19,4),f:decimal(38,6)>");
  private static final List<DataType> TYPES =
      SCHEMA.getChildren().stream().map(type -> DataType.parse(type.toString())).toList();
  private static final int STRIPE_ROWS = 2500;
  private static final int STRIPES = 8;

  @TempDir java.nio.file.Path temp;

  @ParameterizedTest(name = "about {0} splits")
  @ValueSource(ints = {1, 2, 1000})
  void splitsHoldEveryRowOnceAndNoneIsEmpty(int wanted) throws Exception {
    List<List<Object>> written = randomRows(new Random(wanted));
    write("rows", written);
    FileInput input = input(TYPES);

    List<Split> splits = input.splits(Files.size(temp.resolve("in/rows")) / wanted);
    List<List<Object>> read = new ArrayList<>();
    for (Split split : splits) {
      read.addAll(read(input, split));
    }

    assertThat(splits).hasSize(Math.min(wanted, STRIPES));
    assertThat(read).isEqualTo(written);
  }

  @ParameterizedTest(name = "{0} rows")
  @ValueSource(ints = {0, 3000})
  void emptyAndHiddenFilesAreSkipped(int rows) throws Exception {
    write("nested/rows", randomRows(new Random(1)).subList(0, rows));
    write("_hidden", randomRows(new Random(2)).subList(0, 1));
    Files.createFile(temp.resolve("in/empty"));
    LongAdder read = new LongAdder();

    HadoopTask.read(input(TYPES), conf(), batch -> read.add(batch.size()));

    assertThat(read.sum()).isEqualTo(rows);
  }

  @Test
  void smallFilesShareASplit() throws Exception {
    List<List<Object>> rows = randomRows(new Random(1));
    write("a", rows.subList(0, 5));
    write("b", rows.subList(5, 10));

    assertThat(input(TYPES).splits(1 << 20)).hasSize(1);
  }

  @Test
  void aFileWithAnotherScaleIsRefused() throws Exception {
    write("rows", randomRows(new Random(1)).subList(0, 1));
    List<DataType> types = new ArrayList<>(TYPES);
    types.set(3, DataType.decimal(18, 3));

    assertThatThrownBy(() -> HadoopTask.read(input(types), conf(), batch -> {}))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("rows", "decimal(18,2)", "decimal(18,3)");
  }

  /** Long runs of NULLs and of one value make ORC return repeating vectors between plain ones. */
  private static List<List<Object>> randomRows(Random random) {
    List<List<Object>> rows =
        Stream.generate(() -> Arrays.asList(new Object[TYPES.size()]))
            .limit(STRIPE_ROWS * STRIPES)
            .toList();
    for (int column = 0; column < TYPES.size(); column++) {
      int style = 0;
      Object constant = null;
      for (int row = 0; row < rows.size(); row++) {
        if (row % STRIPE_ROWS % 2048 == 0) {
          style = random.nextInt(4);
          constant = style == 0 ? null : randomValue(TYPES.get(column), random);
        }
        boolean hole = style == 3 && random.nextBoolean();
        rows.get(row)
            .set(
                column,
                style < 2 ? constant : hole ? null : randomValue(TYPES.get(column), random));
      }
    }
    return rows;
  }

  private static Object randomValue(DataType type, Random random) {
    return switch (type.kind()) {
      case BIGINT -> random.nextLong();
      case DOUBLE -> random.nextGaussian();
      case VARCHAR -> "é".repeat(random.nextInt(4));
      default -> {
        BigInteger limit = BigInteger.TEN.pow(random.nextInt(type.precision() + 1));
        BigInteger digits = new BigInteger(140, random).mod(limit);
        yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
      }
    };
  }

  private Configuration conf() {
    return EmbeddedHadoop.configuration(temp.resolve("scratch"));
  }

  private FileInput input(List<DataType> types) throws IOException {
    return FileInput.ofOrc(
        new Path(temp.resolve("in").toString()),
        IntStream.range(0, types.size()).mapToObj(i -> new Column("C" + i, types.get(i))).toList(),
        conf());
  }

  private void write(String name, List<List<Object>> rows) throws IOException {
    Path file = new Path(temp.resolve("in").resolve(name).toString());
    try (Writer writer =
        OrcFile.createWriter(file, OrcFile.writerOptions(conf()).setSchema(SCHEMA))) {
      VectorizedRowBatch batch = SCHEMA.createRowBatch(1);
      for (int row = 0; row < rows.size(); row++) {
        batch.reset();
        batch.size = 1;
        for (int column = 0; column < TYPES.size(); column++) {
          set(batch.cols[column], rows.get(row).get(column));
        }
        writer.addRowBatch(batch);
        if ((row + 1) % STRIPE_ROWS == 0) {
          writer.writeIntermediateFooter();
        }
      }
    }
  }

  private static void set(ColumnVector vector, Object value) {
    if (value == null) {
      vector.noNulls = false;
      vector.isNull[0] = true;
    } else if (value instanceof Long number) {
      ((LongColumnVector) vector).vector[0] = number;
    } else if (value instanceof Double number) {
      ((DoubleColumnVector) vector).vector[0] = number;
    } else if (value instanceof String text) {
      ((BytesColumnVector) vector).setVal(0, text.getBytes(UTF_8));
    } else {
      ((DecimalColumnVector) vector).set(0, HiveDecimal.create((BigDecimal) value));
    }
  }

  private List<List<Object>> read(FileInput input, Split split) throws Exception {
    List<List<Object>> rows = new ArrayList<>();
    List<Float> progress = new ArrayList<>();
    try (SplitReader.Records<RowBatch> reader =
        new FileInput.PieceReader()
            .open(split.descriptor(), HadoopTask.with(conf(), input.settings()))) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int row = 0; row < batch.size(); row++) {
          int at = row;
          rows.add(
              IntStream.range(0, TYPES.size())
                  .mapToObj(batch::column)
                  .map(column -> column.get(at))
                  .toList());
        }
        progress.add(reader.progress());
      }
    }
    assertThat(progress).isSorted().doesNotHaveDuplicates().endsWith(1f);
    return rows;
  }
}
