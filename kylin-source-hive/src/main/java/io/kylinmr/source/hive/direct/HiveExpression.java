package io.kylinmr.source.hive.direct;

import com.google.common.math.LongMath;
import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.HiveValues;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.jspecify.annotations.Nullable;

/**
 * Runs one of Hive's expressions on rows of a batch, with the evaluator of Hive's own tasks. Its
 * vectorized ones are not used, since some of them give other results.
 */
final class HiveExpression {
  private static final long TOO_LONG = LongMath.pow(10, DataType.DIGITS_IN_A_LONG);

  private final ExprNodeEvaluator<?> evaluator;
  private final PrimitiveObjectInspector result;
  private final int[] inputs;

  /** A Writable for each input, which is filled again for each row. */
  private final Object[] holders;

  private final @Nullable Object[] values;

  /** {@code names} and {@code hiveTypes} are those of the batches' columns. */
  HiveExpression(ExprNodeDesc expression, List<String> names, List<String> hiveTypes)
      throws HiveException {
    List<String> used = ViewExpressions.inputsOf(expression);
    inputs = used.stream().mapToInt(names::indexOf).toArray();
    holders = new Object[inputs.length];
    values = new Object[inputs.length];
    List<ObjectInspector> inspectors = new ArrayList<>();
    for (int i = 0; i < inputs.length; i++) {
      String type = hiveTypes.get(inputs[i]);
      holders[i] = holder(type);
      inspectors.add(
          TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
              TypeInfoUtils.getTypeInfoFromTypeString(type)));
    }
    evaluator = ExprNodeEvaluatorFactory.get(expression, new JobConf(false));
    result =
        (PrimitiveObjectInspector)
            evaluator.initialize(
                ObjectInspectorFactory.getStandardStructObjectInspector(
                    used.stream().map(Hive::lower).toList(), inspectors));
  }

  private static Object holder(String hiveType) {
    return switch (DataType.parse(hiveType).kind()) {
      case BOOLEAN -> new BooleanWritable();
      case TINYINT -> new ByteWritable();
      case SMALLINT -> new ShortWritable();
      case INTEGER -> new IntWritable();
      case BIGINT -> new LongWritable();
      case DOUBLE -> new DoubleWritable();
      case DECIMAL -> new HiveDecimalWritable();
      case DATE -> new DateWritableV2();
      case TIMESTAMP -> new TimestampWritableV2();
      default -> hiveType.equals("string") ? new Text() : new HiveVarcharWritable();
    };
  }

  boolean isTrue(RowBatch batch, int row) throws HiveException {
    Object value = evaluate(batch, row);
    return value != null && PrimitiveObjectInspectorUtils.getBoolean(value, result);
  }

  /** Puts the value for a row of the batch into the same row of {@code out}. */
  void fill(RowBatch batch, int row, ColumnVector out) throws HiveException {
    Object raw = evaluate(batch, row);
    Object value = raw == null ? null : result.getPrimitiveWritableObject(raw);
    DataType type = out.type();
    out.nulls()[row] = value == null;
    if (value == null) {
      return;
    } else if (type.isInteger()) {
      out.low()[row] = PrimitiveObjectInspectorUtils.getLong(raw, result);
    } else if (value instanceof DateWritableV2 day) {
      out.low()[row] = day.getDays();
    } else if (value instanceof Text text) {
      out.bytes()[row] = text.copyBytes();
      out.start()[row] = 0;
      out.length()[row] = text.getLength();
    } else if (value instanceof HiveDecimalWritable number && fitsInLong(number, type)) {
      out.low()[row] = number.serialize64(type.scale());
      if (out.high().length > 0) {
        out.high()[row] = out.low()[row] >> 63;
      }
    } else {
      out.set(row, HiveValues.convert(result.getPrimitiveJavaObject(raw), type));
    }
  }

  private static boolean fitsInLong(HiveDecimalWritable number, DataType type) {
    return number.rawPrecision() - number.scale() + type.scale() <= DataType.DIGITS_IN_A_LONG
        && type.scale() <= DataType.DIGITS_IN_A_LONG;
  }

  private @Nullable Object evaluate(RowBatch batch, int row) throws HiveException {
    for (int i = 0; i < inputs.length; i++) {
      ColumnVector in = batch.column(inputs[i]);
      values[i] = in.nulls()[row] ? null : load(in, row, holders[i]);
    }
    return evaluator.evaluate(values);
  }

  private static Object load(ColumnVector in, int row, Object holder) {
    long low = in.low().length == 0 ? 0 : in.low()[row];
    switch (in.type().kind()) {
      case BOOLEAN -> ((BooleanWritable) holder).set(low != 0);
      case TINYINT -> ((ByteWritable) holder).set((byte) low);
      case SMALLINT -> ((ShortWritable) holder).set((short) low);
      case INTEGER -> ((IntWritable) holder).set((int) low);
      case BIGINT -> ((LongWritable) holder).set(low);
      case DOUBLE -> ((DoubleWritable) holder).set(ColumnVector.fromSortableBits(low));
      case DECIMAL -> loadDecimal(in, row, (HiveDecimalWritable) holder);
      case DATE -> ((DateWritableV2) holder).set((int) low);
      case TIMESTAMP ->
          ((TimestampWritableV2) holder).set(Timestamp.ofEpochSecond(in.high()[row], (int) low));
      default ->
          (holder instanceof Text text ? text : ((HiveVarcharWritable) holder).getTextValue())
              .set(in.bytes()[row], in.start()[row], in.length()[row]);
    }
    return holder;
  }

  private static void loadDecimal(ColumnVector in, int row, HiveDecimalWritable holder) {
    long low = in.low()[row];
    int scale = in.type().scale();
    if ((in.high().length == 0 || in.high()[row] == low >> 63)
        && low > -TOO_LONG
        && low < TOO_LONG
        && scale <= DataType.DIGITS_IN_A_LONG) {
      holder.deserialize64(low, scale);
    } else {
      holder.set(HiveDecimal.create((BigDecimal) in.get(row)));
    }
  }
}
