package io.kylinmr.rest;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.javalin.http.Context;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.QueryResult.Scan;
import io.kylinmr.service.query.ResultRow;
import io.kylinmr.service.query.ResultSink;
import java.io.IOException;
import java.sql.JDBCType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes Kylin's query response as it goes, so that a large one is never held. */
final class AnswerJson implements ResultSink {
  // Without a flush, Jetty sends a small answer in one packet, with its length.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

  private final Context request;
  private final ClientConnection client;
  private final JsonGenerator json;
  private boolean begun;

  /** Whether all that was to be written has been, up to the end of a row. */
  private boolean betweenRows;

  AnswerJson(Context request) throws IOException {
    this.request = request;
    client = new ClientConnection(request);
    json = FACTORY.createGenerator(request.res().getOutputStream());
  }

  @Override
  public boolean isAbandoned() {
    return client.isGone();
  }

  @Override
  public void columns(List<ResultColumn> columns) throws IOException {
    begun = true;
    client.closeIfInputWasRead(request);
    json.writeStartObject();
    json.writeArrayFieldStart("columnMetas");
    for (ResultColumn column : columns) {
      column(column);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("results");
    betweenRows = true;
  }

  @Override
  public void row(ResultRow row) throws IOException {
    betweenRows = false;
    json.writeStartArray();
    for (String value : row.texts()) {
      json.writeString(value);
    }
    json.writeEndArray();
    betweenRows = true;
  }

  @Override
  public void end(Summary summary) throws IOException {
    List<Scan> scans = summary.scans();
    betweenRows = false;
    json.writeEndArray();
    json.writeStringField(
        "cube",
        scans.stream()
            .map(scan -> "CUBE[name=" + scan.cube() + "]")
            .distinct()
            .collect(joining(",")));
    json.writeNumberField("affectedRowCount", 0);
    json.writeBooleanField("isException", false);
    json.writeNullField("exceptionMessage");
    json.writeNumberField("duration", summary.duration().toMillis());
    json.writeNumberField("totalScanCount", scans.stream().mapToLong(Scan::cells).sum());
    json.writeNumberField("totalScanBytes", scans.stream().mapToLong(Scan::bytes).sum());
    json.writeBooleanField("hitExceptionCache", false);
    json.writeBooleanField("storageCacheUsed", false);
    json.writeNullField("traceUrl");
    json.writeBooleanField("partial", false);
    json.writeBooleanField("pushDown", summary.pushedDown());
    json.writeStringField("queryId", summary.queryId());
    json.writeBooleanField("keptRows", scans.stream().anyMatch(Scan::keptRows));
    json.writeBooleanField("approximate", summary.approximate());
    unbuilt(scans);
    scans(scans);
    json.writeEndObject();
    json.close();
    client.closeIfInputWasRead(request);
  }

  /**
   * Breaks the answer off, or returns false if it has not begun and can still be an error response.
   * Its status can no longer change, so neither its JSON nor its HTTP message is given an end: no
   * client can take the rows so far for all.
   */
  boolean fail(Throwable failure) throws IOException {
    if (!begun) {
      client.closeIfInputWasRead(request);
      return false;
    }
    if (betweenRows) {
      try {
        writeReason(ErrorResponses.reasonFor(request, failure));
      } catch (IOException clientHasGone) {
        // There is nobody left to tell.
      }
    }
    client.abort(failure);
    return true;
  }

  private void writeReason(ErrorResponses.Reason reason) throws IOException {
    json.writeEndArray();
    json.writeBooleanField("isException", true);
    json.writeStringField("exceptionMessage", reason.message());
    // Kylin's driver wants a number here, and so quotes the text in the exception that it throws.
    json.writeStringField("duration", reason.message());
    json.writeNumberField("status", reason.status());
    json.flush();
    request.res().flushBuffer();
  }

  private void column(ResultColumn column) throws IOException {
    json.writeStartObject();
    json.writeStringField("label", column.label());
    json.writeStringField("name", column.label());
    json.writeNumberField("columnType", column.type().getVendorTypeNumber());
    json.writeStringField("columnTypeName", column.type().getName());
    json.writeNumberField("precision", column.precision());
    json.writeNumberField("scale", column.scale());
    json.writeNumberField("displaySize", column.precision());
    json.writeNumberField("isNullable", column.nullable() ? 1 : 0);
    json.writeNullField("schemaName");
    json.writeNullField("catelogName");
    json.writeNullField("tableName");
    json.writeBooleanField("autoIncrement", false);
    json.writeBooleanField("caseSensitive", true);
    json.writeBooleanField("searchable", false);
    json.writeBooleanField("currency", false);
    json.writeBooleanField("signed", isNumber(column.type()));
    json.writeBooleanField("readOnly", true);
    json.writeBooleanField("writable", false);
    json.writeBooleanField("definitelyWritable", false);
    json.writeBooleanField("approximate", column.approximate());
    json.writeEndObject();
  }

  private static boolean isNumber(JDBCType type) {
    return switch (type) {
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, DOUBLE -> true;
      default -> false;
    };
  }

  private void unbuilt(List<Scan> scans) throws IOException {
    Set<Map.Entry<String, TimeRange>> gaps = new LinkedHashSet<>();
    scans.forEach(scan -> scan.unbuilt().forEach(gap -> gaps.add(Map.entry(scan.cube(), gap))));
    json.writeArrayFieldStart("unbuilt");
    for (Map.Entry<String, TimeRange> gap : gaps) {
      TimeRange range = gap.getValue();
      json.writeStartObject();
      json.writeStringField("cube", gap.getKey());
      json.writeNumberField("start", range.start());
      if (range.end() == Long.MAX_VALUE) {
        json.writeNullField("end");
        json.writeStringField("range", TimeRange.format(range.start()) + " onwards");
      } else {
        json.writeNumberField("end", range.end());
        json.writeStringField("range", range.toString());
      }
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void scans(List<Scan> scans) throws IOException {
    json.writeArrayFieldStart("scans");
    for (Scan scan : scans) {
      json.writeStartObject();
      json.writeStringField("cube", scan.cube());
      json.writeNumberField("cuboid", scan.cuboid());
      json.writeBooleanField("keptRows", scan.keptRows());
      json.writeNumberField("segmentsRead", scan.segmentsRead());
      json.writeNumberField("segmentsSkipped", scan.segmentsSkipped());
      json.writeNumberField("blocks", scan.blocks());
      json.writeNumberField("cells", scan.cells());
      json.writeNumberField("bytes", scan.bytes());
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
