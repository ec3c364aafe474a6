package io.kylinmr.bench.pinot;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.MoreExecutors;
import io.kylinmr.bench.QueryLoad;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.optimizer.QueryOptimizer;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.ReadMode;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;
import org.apache.pinot.sql.parsers.CalciteSqlParser;

/**
 * What Pinot's broker and one server do for a query, on the client's own thread and with no network
 * between them.
 */
public final class PinotQueries implements QueryLoad.Client {
  private static final long TIMEOUT_MILLIS = 60_000;

  /** Pinot's default is 10 rows. The largest answer has 800. */
  private static final String LIMIT = " limit 1000";

  private final IndexSegment segment;
  private final Schema schema;
  private final QueryOptimizer optimizer = new QueryOptimizer();
  private final InstancePlanMakerImplV2 planner = new InstancePlanMakerImplV2();
  private final BrokerReduceService broker = new BrokerReduceService(new PinotConfiguration());
  private final ServerRoutingInstance server =
      new ServerRoutingInstance("localhost", 0, TableType.OFFLINE);

  private PinotQueries(IndexSegment segment) {
    this.segment = segment;
    schema = segment.getSegmentMetadata().getSchema();
  }

  /** Takes the segment's folder, the file to report to and how long to warm up. */
  public static void main(String[] args) throws Exception {
    QueryLoad.Client client =
        new PinotQueries(ImmutableSegmentLoader.load(new File(args[0]), ReadMode.mmap));
    QueryLoad.measure(Collections.nCopies(QueryLoad.CLIENTS, client), Duration.parse(args[2]))
        .write(Path.of(args[1]));
    System.exit(0);
  }

  @Override
  public List<String> rows(String sql) throws Exception {
    BrokerResponseNative response = answer(denormalised(sql));
    checkState(response.getExceptions().isEmpty(), "%s failed: %s", sql, response.getExceptions());
    // The columns have no other index, so without a tree some filter reads every row.
    checkState(
        response.getNumEntriesScannedInFilter() < response.getTotalDocs(),
        "No star-tree answered %s",
        sql);
    List<String> rows = new ArrayList<>();
    for (Object[] values : response.getResultTable().getRows()) {
      StringJoiner row = new StringJoiner(",");
      for (Object value : values) {
        // Pinot sums in doubles, which hold these whole numbers exactly.
        row.add(value instanceof Double sum ? Long.toString(sum.longValue()) : value.toString());
      }
      rows.add(row.toString());
    }
    return rows;
  }

  private static String denormalised(String sql) {
    return (sql.substring(0, sql.indexOf(" join ")) + sql.substring(sql.indexOf(" where ")) + LIMIT)
        .replace("lo_extendedprice * lo_discount", "lo_discounted")
        .replace("lo_revenue - lo_supplycost", "lo_profit");
  }

  private BrokerResponseNative answer(String sql) throws Exception {
    PinotQuery query = CalciteSqlParser.compileToPinotQuery(sql);
    optimizer.optimize(query, schema);
    // With one server, there are no partial results for the broker to merge.
    query.putToQueryOptions("serverReturnFinalResult", "true");
    QueryContext context = QueryContextConverterUtils.getQueryContext(query);
    context.setEndTimeMs(System.currentTimeMillis() + TIMEOUT_MILLIS);
    DataTable found =
        planner
            .makeInstancePlan(
                List.of(new SegmentContext(segment)),
                context,
                MoreExecutors.newDirectExecutorService(),
                ServerMetrics.get())
            .execute()
            .toDataTable();
    BrokerRequest request = CalciteSqlCompiler.convertToBrokerRequest(query);
    return broker.reduceOnDataTable(
        request,
        request,
        new HashMap<>(Map.of(server, found)),
        TIMEOUT_MILLIS,
        BrokerMetrics.get());
  }
}
