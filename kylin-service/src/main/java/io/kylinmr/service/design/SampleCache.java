package io.kylinmr.service.design;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kylinmr.advisor.AdvisorSettings;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceSample;
import io.kylinmr.spi.source.SourceVersions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Samples the source, and caches the latest samples for a user who edits a design step by step. */
public final class SampleCache {
  private static final int KEPT = 12;
  private static final Duration KEPT_FOR = Duration.ofMinutes(10);

  /** {@code versions} are those of the model's tables, so that no sample outlives its data. */
  private record Rows(
      Model model, Extent extent, List<String> nullStrings, List<Optional<String>> versions) {}

  private final SourceCatalog source;
  private final Supplier<SourceVersions> versions;
  private final Settings server;
  private final Cache<Rows, RowSample> latest =
      CacheBuilder.newBuilder().maximumSize(KEPT).expireAfterWrite(KEPT_FOR).softValues().build();

  public SampleCache(SourceCatalog source, Supplier<SourceVersions> versions, Settings server) {
    this.versions = versions;
    this.source = source;
    this.server = server;
  }

  /** {@code settings} are the cube's, which say how its source is read. */
  Sampler of(Extent extent, List<String> nullStrings, Settings settings, boolean reuse) {
    return new Sampler() {
      @Override
      public RowSample sample(Model model, Set<ColumnRef> columns)
          throws IOException, InterruptedException {
        Rows rows = new Rows(model, extent, nullStrings, versionsOf(model));
        RowSample known = reuse ? latest.getIfPresent(rows) : null;
        if (known != null && known.columns().containsAll(columns)) {
          return known;
        }
        List<ColumnRef> all =
            Stream.concat(
                    columns.stream(), known == null ? Stream.empty() : known.columns().stream())
                .distinct()
                .toList();
        SourceSample drawn = draw(flat(model, ColumnRef.inputsOf(all)));
        RowSample sample =
            new RowSample(all, new ComputedColumns(all).of(drawn.rows()), drawn.fraction());
        latest.put(rows, sample);
        return sample;
      }

      @Override
      public boolean isUnique(Model table, List<ColumnRef> key)
          throws IOException, InterruptedException {
        return source.isUnique(flat(table, key));
      }

      private FlatTable flat(Model model, List<ColumnRef> columns) {
        return new FlatTable(
            UUID.randomUUID().toString(),
            model,
            columns,
            extent,
            nullStrings,
            List.of(),
            settings,
            List.of());
      }
    };
  }

  private List<Optional<String>> versionsOf(Model model) throws InterruptedException {
    SourceVersions now = versions.get();
    List<Optional<String>> all = new ArrayList<>();
    for (String alias : model.aliases()) {
      try {
        all.add(now.versionOf(model, alias));
      } catch (IOException | UserException unlisted) {
        // Hive may be able to read files that the server cannot list. If not, sampling says why.
        all.add(Optional.empty());
      }
    }
    return all;
  }

  private SourceSample draw(FlatTable table) throws IOException, InterruptedException {
    return source.sample(table, server.get(AdvisorSettings.SAMPLE_ROWS));
  }
}
