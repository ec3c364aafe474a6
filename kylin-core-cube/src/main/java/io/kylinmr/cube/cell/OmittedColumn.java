package io.kylinmr.cube.cell;

import io.kylinmr.dict.bytes.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stands for a measure in a cuboid that does not keep it. It is stored as no bytes. */
public class OmittedColumn implements MeasureColumn {
  @Override
  public MeasureColumn aggregate(int[] groups, int groupCount) {
    return new OmittedColumn();
  }

  @Override
  public MeasureColumn slice(int from, int to) {
    return new OmittedColumn();
  }

  @Override
  public MeasureColumn select(int[] cells) {
    return new OmittedColumn();
  }

  @Override
  public MeasureColumn concat(List<MeasureColumn> parts) {
    return new OmittedColumn();
  }

  @Override
  public long memoryBytes(int from, int to) {
    return 0;
  }

  @Override
  public void write(int from, int to, ByteWriter out) {}

  @Override
  public @Nullable Object get(int cell) {
    return null;
  }

  @Override
  public Object state(int cell) {
    throw new IllegalStateException("This cuboid does not keep the measure");
  }
}
