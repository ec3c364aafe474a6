package io.kylinmr.postgres.sql;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.type.TextValues;
import io.kylinmr.query.api.QueryFailedException;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.service.query.ClientQuery;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.query.ResultRow;
import io.kylinmr.service.query.ResultSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Has the query service answer. */
public record CubeSelects(QueryService queries) implements Selects {
  private static final int RANGES_SHOWN = 3;

  @Override
  public List<PgType> parameterTypes(Session session, String sql, List<PgType> given)
      throws IOException, InterruptedException {
    if (!given.contains(PgType.UNKNOWN)) {
      return given;
    }
    EngineText text = EngineText.sampled(sql, given);
    List<PgType> types = new ArrayList<>(given);
    // A parameter that stands in several places gets the type of the first, as in PostgreSQL.
    BiConsumer<Integer, PgType> infer =
        (number, type) -> {
          if (types.get(number) == PgType.UNKNOWN) {
            types.set(number, type);
          }
        };
    text.zoned().forEach(number -> infer.accept(number, PgType.TIMESTAMPTZ));
    try {
      if (!text.numbers().isEmpty()) {
        queries.parameterTypes(session.caller(), query(session, text)).entrySet().stream()
            // A ? of the client's own has no number, and is refused later.
            .filter(use -> use.getKey() < text.numbers().size())
            .sorted(Map.Entry.comparingByKey())
            .forEach(
                use -> infer.accept(text.numbers().get(use.getKey()), PgType.of(use.getValue())));
      }
    } catch (InvalidInputException | QueryFailedException e) {
      // The query may yet be right with text for its parameters. If not, running it will say why.
    }
    text.counts().forEach(number -> infer.accept(number, PgType.INT8));
    return types.stream().map(type -> type == PgType.UNKNOWN ? PgType.TEXT : type).toList();
  }

  @Override
  public Description describe(Session session, String sql, List<PgType> given)
      throws IOException, InterruptedException {
    List<PgType> types = parameterTypes(session, sql, given);
    EngineText text = EngineText.sampled(sql, types);
    try {
      return new Description(
          types, columnsOf(queries.columns(session.caller(), query(session, text)), text));
    } catch (UserException e) {
      throw Refusals.of(e, text);
    }
  }

  @Override
  public void run(Session session, String sql, List<Parameter> parameters, Sink sink)
      throws IOException, InterruptedException {
    EngineText text = EngineText.bound(sql, parameters);
    try {
      queries.execute(session.caller(), query(session, text), new Answer(sink, text));
    } catch (UserException e) {
      throw Refusals.of(e, text);
    }
  }

  /** A connection's queries share their id, by which REST can stop them too. */
  private ClientQuery query(Session session, EngineText text) {
    try {
      queries.checkAnswersQueries();
    } catch (ConflictException e) {
      throw SqlState.CANNOT_CONNECT_NOW.error("%s", String.valueOf(e.getMessage()));
    }
    String id = "postgres-" + session.processId();
    return new ClientQuery(
        id,
        session.project(),
        text.sql(),
        text.values(),
        0,
        0,
        0,
        session.dialect().toMap(),
        "postgres");
  }

  /**
   * A driver remembers a decimal's scale from one run, and rounds the values of later ones to it.
   */
  private static List<PgColumn> columnsOf(List<ResultColumn> columns, EngineText text) {
    return columns.stream()
        .map(column -> PgColumn.of(column.label(), column))
        .map(column -> text.digitsVary() ? new PgColumn(column.name(), column.type()) : column)
        .toList();
  }

  private static final class Answer implements ResultSink {
    private final Sink sink;
    private final EngineText query;
    private List<PgColumn> columns = List.of();
    private boolean saidApproximate;

    Answer(Sink sink, EngineText query) {
      this.sink = sink;
      this.query = query;
    }

    @Override
    public boolean isAbandoned() {
      return sink.isAbandoned();
    }

    @Override
    public void columns(List<ResultColumn> all) throws IOException {
      columns = columnsOf(all, query);
      sink.columns(columns);
      List<String> approximate =
          all.stream().filter(ResultColumn::approximate).map(ResultColumn::label).toList();
      saidApproximate = !approximate.isEmpty();
      if (saidApproximate) {
        notice("Approximate: %s.".formatted(String.join(", ", approximate)));
      }
    }

    @Override
    public void row(ResultRow row) throws IOException {
      List<@Nullable String> values = new ArrayList<>(columns.size());
      for (int i = 0; i < columns.size(); i++) {
        String text = row.texts().get(i);
        values.add(text == null ? null : TextValues.of(columns.get(i).type(), text));
      }
      sink.row(values);
    }

    @Override
    public void end(Summary summary) {
      if (summary.approximate() && !saidApproximate) {
        notice("Approximate: an estimate chose or ordered the rows.");
      }
      if (summary.pushedDown()) {
        notice("Answered by Hive, because no cube could.");
      }
      summary.scans().stream()
          .filter(scan -> !scan.unbuilt().isEmpty())
          .map(Answer::asOf)
          .distinct()
          .forEach(this::notice);
    }

    private static String asOf(QueryResult.Scan scan) {
      List<TimeRange> gaps = scan.unbuilt();
      return "As of the last build. Not built in %s, so not counted: %s%s."
          .formatted(
              scan.cube(),
              gaps.stream()
                  .limit(RANGES_SHOWN)
                  .map(
                      gap ->
                          gap.end() == Long.MAX_VALUE
                              ? TimeRange.format(gap.start()) + " onwards"
                              : gap.toString())
                  .collect(joining("; ")),
              gaps.size() > RANGES_SHOWN ? "; and " + (gaps.size() - RANGES_SHOWN) + " more" : "");
    }

    private void notice(String message) {
      sink.notice(SqlState.SUCCESSFUL_COMPLETION, message);
    }
  }
}
