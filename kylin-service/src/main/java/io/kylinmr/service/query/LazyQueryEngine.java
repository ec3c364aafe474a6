package io.kylinmr.service.query;

import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.RowSink;
import io.kylinmr.service.home.WarmUp;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The SQL engine, loaded at first use so that other commands do not wait for Calcite. */
public final class LazyQueryEngine implements Closeable {
  private final Supplier<QueryEngine> load;
  private final WarmUp storage;
  private final WarmUp planner;
  private @Nullable QueryEngine engine;

  public LazyQueryEngine(Supplier<QueryEngine> load, WarmUp.Start startStorage) {
    this.load = load;
    storage = new WarmUp(List.of(startStorage));
    planner = new WarmUp(List.of(() -> get().warmUp()));
  }

  public synchronized QueryEngine get() {
    if (engine == null) {
      engine = load.get();
    }
    return engine;
  }

  /** Gets ready in the background, as a first query would otherwise take seconds. */
  public void warmUp() {
    storage.begin();
    planner.begin();
  }

  /** Checks no rights. Protocols go through {@link QueryService}. */
  public QueryResult execute(QueryRequest request) throws IOException, InterruptedException {
    return execute(request, Duration.ZERO, null);
  }

  QueryResult execute(QueryRequest request, Duration waited, @Nullable RowSink sink)
      throws IOException, InterruptedException {
    storage.begin();
    return get().execute(request, waited, sink);
  }

  @Override
  public void close() {
    storage.close();
    planner.close();
    synchronized (this) {
      if (engine != null) {
        engine.close();
      }
    }
  }
}
