package io.kylinmr.service.query;

import com.google.common.base.Suppliers;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.service.home.WarmUp;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The SQL engine, loaded at first use so that other commands do not wait for Calcite. */
public final class LazyQueryEngine implements Closeable {
  private final Supplier<QueryEngine> engine;
  private final WarmUp storage;
  private final WarmUp planner;
  private final AtomicReference<@Nullable QueryEngine> loaded = new AtomicReference<>();

  public LazyQueryEngine(Supplier<QueryEngine> load, WarmUp.Start startStorage) {
    engine =
        Suppliers.memoize(
            () -> {
              QueryEngine made = load.get();
              loaded.set(made);
              return made;
            });
    storage = new WarmUp(List.of(startStorage));
    planner = new WarmUp(List.of(() -> engine.get().warmUp()));
  }

  /** Gets ready in the background, as a first query would otherwise take seconds. */
  public void warmUp() {
    storage.begin();
    planner.begin();
  }

  public QueryResult execute(QueryRequest request) throws IOException, InterruptedException {
    storage.begin();
    return engine.get().execute(request);
  }

  public List<QueryResult.ResultColumn> describe(QueryRequest request)
      throws IOException, InterruptedException {
    return engine.get().describe(request);
  }

  public List<QueryPart> parts(QueryRequest request) throws IOException, InterruptedException {
    return engine.get().parts(request);
  }

  @Override
  public void close() {
    storage.close();
    planner.close();
    Optional.ofNullable(loaded.get()).ifPresent(QueryEngine::close);
  }
}
