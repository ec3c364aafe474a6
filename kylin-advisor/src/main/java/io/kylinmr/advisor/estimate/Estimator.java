package io.kylinmr.advisor.estimate;

import com.google.common.collect.Lists;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sizes a cube, and variants of it, from one sample. */
public final class Estimator {
  private final RowSample sample;
  private final Map<KeyColumn, ColumnCodec> codecs = new HashMap<>();
  private final Calibration calibration;
  private final KeptRowSizes keptRows;

  /** The sample must have the flat columns of {@code draft}, and of any variant. */
  public Estimator(CubeDraft draft, RowSample sample) {
    this.sample = sample;
    keptRows = new KeptRowSizes(sample);
    Sizes rough = sizes(draft, Calibration.NONE);
    Map<Long, Double> bytes = new LinkedHashMap<>();
    Lattice.of(draft).weights().forEach((id, weight) -> bytes.put(id, weight * rough.bytes(id)));
    calibration =
        sample.size() == 0
            ? Calibration.NONE
            : Calibration.of(sample, schema(draft.definition(), this::sampleCodec), bytes);
  }

  public Sizes sizes(CubeDraft draft) {
    return sizes(draft, calibration);
  }

  private Sizes sizes(CubeDraft draft, Calibration scale) {
    return new Sizes(draft, sample, schema(draft.definition(), this::sourceCodec), scale, keptRows);
  }

  private static CellSchema schema(CubeDefinition cube, Function<KeyColumn, ColumnCodec> codec) {
    return new CellSchema(cube, cube.keyColumns().stream().map(codec).toList());
  }

  /** With ids as wide as the whole table's. It can size cells, but not make them. */
  private ColumnCodec sourceCodec(KeyColumn key) {
    ColumnCodec codec = sampleCodec(key);
    if (!(codec instanceof DictionaryCodec sampled)) {
      return codec;
    }
    ColumnDomain domain = codec.domain();
    long unseen = Math.round(sample.cardinality(key.column())) - sample.seen(List.of(key.column()));
    return new ColumnDomain(domain.form(), domain.hasNulls(), 0, domain.max() + unseen)
        .codec(key.column(), sampled.dictionary());
  }

  /** The ids that a build would give the sample's values. */
  private ColumnCodec sampleCodec(KeyColumn key) {
    return codecs.computeIfAbsent(key, this::encode);
  }

  private ColumnCodec encode(KeyColumn key) {
    DistinctValues distinct = new DistinctValues(key);
    for (List<@Nullable Object> some :
        Lists.partition(sample.column(key.column()).values(), RowBatch.CAPACITY)) {
      ColumnVector values = new ColumnVector(key.column().type(), some.size());
      for (int row = 0; row < some.size(); row++) {
        values.set(row, some.get(row));
      }
      distinct.add(values, some.size());
    }
    return distinct.toCodec(DictionaryBudget.inServer());
  }
}
