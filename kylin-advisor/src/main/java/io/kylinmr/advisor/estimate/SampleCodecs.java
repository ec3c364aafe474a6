package io.kylinmr.advisor.estimate;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.encoding.ColumnValues;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ids that a build would give the values of a sample. */
final class SampleCodecs {
  private record Surveyed(ColumnDomain domain, Supplier<Dictionary> dictionary) {}

  private final RowSample sample;
  private final Map<KeyColumn, Surveyed> surveyed = new HashMap<>();

  SampleCodecs(RowSample sample) {
    this.sample = sample;
  }

  CellSchema ofSample(CubeDefinition cube) {
    return schema(cube, false);
  }

  /** With ids as wide as the whole table's. It can size cells, but not make them. */
  CellSchema ofSource(CubeDefinition cube) {
    return schema(cube, true);
  }

  private CellSchema schema(CubeDefinition cube, boolean whole) {
    return new CellSchema(cube, cube.keyColumns().stream().map(key -> codec(key, whole)).toList());
  }

  private ColumnCodec codec(KeyColumn key, boolean whole) {
    Surveyed column = surveyed.computeIfAbsent(key, this::survey);
    ColumnDomain domain = column.domain();
    if (whole && domain.form() == ColumnDomain.Form.DICTIONARY) {
      long unseen =
          Math.round(sample.cardinality(key.column())) - sample.seen(List.of(key.column()));
      domain = new ColumnDomain(domain.form(), domain.hasNulls(), 0, domain.max() + unseen);
    }
    return domain.codec(key.column(), column.dictionary());
  }

  private Surveyed survey(KeyColumn key) {
    DataType type = key.column().type();
    DistinctValues survey = new DistinctValues(key);
    long[] prints = new long[RowBatch.CAPACITY];
    for (List<@Nullable Object> some :
        Lists.partition(sample.column(key.column()).values(), RowBatch.CAPACITY)) {
      ColumnVector values = new ColumnVector(type, some.size());
      for (int row = 0; row < some.size(); row++) {
        values.set(row, some.get(row));
      }
      Fingerprints.of(values, some.size(), prints);
      survey.add(values, some.size(), prints);
    }
    ColumnValues column = survey.finish(DictionaryBudget.inServer());
    return new Surveyed(column.domain(), Suppliers.memoize(() -> dictionaryOf(column, type)));
  }

  private static Dictionary dictionaryOf(ColumnValues column, DataType type) {
    try {
      ByteArrayOutputStream file = new ByteArrayOutputStream();
      column.dictionaryFile().writeTo(file);
      return Dictionary.fromFile(type, file.toByteArray(), "The sample's dictionary");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
