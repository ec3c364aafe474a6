package io.kylinmr.postgres.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.postgres.session.Statement.Result;
import io.kylinmr.postgres.sql.Refusals;
import io.kylinmr.postgres.sql.Selects.Parameter;
import io.kylinmr.postgres.sql.Session;
import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.type.BinaryValues;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.wire.Message;
import io.kylinmr.postgres.wire.MessageBuffer;
import io.kylinmr.postgres.wire.Wire;
import io.kylinmr.service.security.Authenticator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers the messages of a client that has logged in: simple queries and extended ones. */
public final class Backend {
  /** SQL has up to a million characters, of up to three bytes each. */
  public static final int MAX_MESSAGE_BYTES = 4 << 20;

  private final Wire wire;
  private final MessageBuffer out;
  private final SessionState state;
  private @Nullable SessionSettings reported;

  /** That of the present statement's message, for the position of an error. */
  private String text = "";

  /** After an error in an extended query, until the next Sync. */
  private boolean skipping;

  private volatile boolean busy;

  public Backend(Shared shared, Wire wire, Authenticator.Proof login, Session session) {
    this.wire = wire;
    out = wire.out();
    state = new SessionState(shared, wire, login, session);
  }

  /** Stops the statement that is running, if there is one. For any thread. */
  public void cancel() {
    state.cancel();
  }

  public boolean isBusy() {
    return busy;
  }

  /** Returns when the client says goodbye. A refusal that ends the connection is thrown. */
  public void serve() throws IOException {
    try {
      ready();
      while (true) {
        Message message = wire.read(MAX_MESSAGE_BYTES);
        switch (message.type()) {
          case 'X' -> {
            return;
          }
          case 'S' -> ready();
          case 'H' -> flush();
          case 'Q', 'P', 'B', 'D', 'E', 'C', 'F' -> answer(message);
          default -> throw message.damaged();
        }
        wire.flushIfFull();
      }
    } finally {
      state.portals.clear();
      state.statements.clear();
    }
  }

  private void answer(Message message) throws IOException {
    if (skipping) {
      return;
    }
    boolean simple = message.type() == 'Q' || message.type() == 'F';
    busy = true;
    text = "";
    try {
      state.beginWork();
      dispatch(message);
    } catch (RuntimeException e) {
      PgException error = Refusals.of(e);
      if (error.state() == SqlState.INVALID_AUTHORIZATION_SPECIFICATION) {
        throw error;
      }
      fail(error);
      skipping = !simple;
    } finally {
      busy = false;
    }
    if (simple) {
      ready();
    }
  }

  private void dispatch(Message message) throws IOException {
    switch (message.type()) {
      case 'Q' -> query(message);
      case 'P' -> parse(message);
      case 'B' -> bind(message);
      case 'D' -> describe(message);
      case 'E' -> execute(open(message.string()), Math.max(0, message.int32()));
      case 'C' -> {
        (isOfStatement(message) ? state.statements : state.portals).remove(message.string());
        out.begin('3').end();
      }
      default ->
          throw SqlState.FEATURE_NOT_SUPPORTED.error("This server has no functions to call.");
    }
  }

  private void fail(PgException error) throws IOException {
    int offset = error.offset();
    int position = offset < 0 || offset > text.length() ? 0 : text.codePointCount(0, offset) + 1;
    out.report("ERROR", error.state(), String.valueOf(error.getMessage()), position);
    // A client may wait for this before it sends its Sync.
    wire.flush();
    state.portals.remove("");
    state.transaction.fail();
    if (!state.transaction.isOpen()) {
      state.endTransaction(false);
    }
  }

  private void ready() throws IOException {
    skipping = false;
    if (!state.transaction.isOpen()) {
      state.endTransaction(true);
    }
    SessionSettings now = state.transaction.settings();
    for (String name : SessionSettings.REPORTED) {
      if (reported == null || !now.get(name).equals(reported.get(name))) {
        out.begin('S').string(name).string(now.get(name)).end();
      }
    }
    reported = now;
    out.begin('Z').letter(state.transaction.status()).end();
    flush();
  }

  private void flush() throws IOException {
    state.endWork();
    wire.flush();
  }

  private void query(Message message) throws IOException {
    text = message.string();
    message.checkIsAtEnd();
    state.statements.remove("");
    Tokens tokens = new Tokens(text);
    do {
      Statement statement = new StatementParser(state, tokens).parse();
      state.checkMayRun(statement);
      state.beginWork();
      try (Portal portal = portal(Prepared.bound(text, statement), List.of(), List.of())) {
        Result result = portal.start(state.caller());
        List<Boolean> formats = result.cursor() == null ? List.of() : result.cursor().binary();
        if (result.rows() != null) {
          describeRows(portal.columns(state, true), formats);
        }
        send(portal, result, formats, 0);
      }
      wire.flushIfFull();
    } while (tokens.hasStatement());
  }

  private void parse(Message message) throws IOException {
    String name = message.string();
    text = message.string();
    List<PgType> types = list(message, () -> typeOf(message.int32()));
    message.checkIsAtEnd();
    if (name.isEmpty()) {
      state.statements.remove(name);
    }
    Tokens tokens = new Tokens(text);
    Statement statement = new StatementParser(state, tokens).parse();
    if (tokens.hasStatement()) {
      throw SqlState.SYNTAX_ERROR
          .error("A prepared statement can be only one. Send them one at a time.")
          .at(tokens.peek().start());
    }
    state.checkMayRun(statement);
    Prepared prepared = Prepared.of(text, statement, types);
    state.statements.put(name, prepared, prepared.bytes());
    out.begin('1').end();
  }

  private void bind(Message message) {
    String name = message.string();
    Prepared prepared = state.statements.get(message.string());
    state.checkMayRun(prepared.statement());
    List<Boolean> formats = formats(message);
    int count = message.int16();
    if (count != prepared.parameters().size() || (formats.size() > 1 && formats.size() != count)) {
      throw SqlState.PROTOCOL_VIOLATION.error(
          "The statement has %d parameters, but the client sent %d values and %d formats.",
          prepared.parameters().size(), count, formats.size());
    }
    List<Parameter> values = new ArrayList<>();
    for (PgType type : prepared.parameters()) {
      ByteBuffer bytes = message.value();
      boolean binary = Portal.isBinary(formats, values.size());
      String value =
          bytes == null ? null : binary ? BinaryValues.decode(type, bytes) : Message.textOf(bytes);
      values.add(state.parameter(type, value));
    }
    Portal portal = portal(prepared, values, formats(message));
    message.checkIsAtEnd();
    state.portals.put(name, portal, portal.bytes());
    out.begin('2').end();
  }

  private void describe(Message message) throws IOException {
    if (isOfStatement(message)) {
      Prepared prepared = state.statements.get(message.string());
      text = prepared.text();
      state.checkMayRun(prepared.statement());
      List<PgColumn> columns = prepared.describe();
      prepared.setDescribed(columns);
      out.begin('t').int16(prepared.parameters().size());
      prepared.parameters().forEach(type -> out.int32(type.oid()));
      out.end();
      describeRows(columns, List.of());
      return;
    }
    Portal portal = open(message.string());
    if (portal.prepared().statement().givesRows()) {
      // Execute nearly always follows, so running the query now spares planning it twice.
      portal.start(state.caller());
      describeRows(portal.columns(state, true), portal.binary());
    } else {
      describeRows(null, List.of());
    }
  }

  private void execute(Portal portal, int maxRows) throws IOException {
    send(portal, portal.start(state.caller()), portal.binary(), maxRows);
  }

  private Portal open(String name) {
    Portal portal = state.portals.get(name);
    text = portal.prepared().text();
    state.checkMayRun(portal.prepared().statement());
    return portal;
  }

  private Portal portal(Prepared prepared, List<Parameter> values, List<Boolean> formats) {
    return new Portal(prepared, values, formats, Portal.Lifetime.TRANSACTION);
  }

  /** {@code maxRows} is 0 for all. */
  private void send(Portal portal, Result result, List<Boolean> formats, int maxRows)
      throws IOException {
    if (result.tag().isEmpty()) {
      out.begin('I').end();
      return;
    } else if (result.rows() == null) {
      out.begin('C').string(result.tag()).end();
      return;
    }
    boolean allText = !formats.contains(true);
    long sent = 0;
    try {
      List<PgColumn> columns = portal.columns(state, false);
      ByteBuffer row;
      while ((maxRows == 0 || sent < maxRows) && (row = portal.nextRow(state)) != null) {
        if (allText) {
          out.bytes(row);
        } else {
          sendBinary(row, columns, formats);
        }
        sent++;
        wire.flushIfFull();
      }
    } catch (RuntimeException e) {
      portal.fail();
      throw e;
    }
    result.rows().takeNotices().forEach(notice -> state.notice(notice.state(), notice.message()));
    if (maxRows > 0 && sent == maxRows) {
      out.begin('s').end();
    } else {
      out.begin('C').string(result.tag().equals("SHOW") ? "SHOW" : result.tag() + " " + sent).end();
    }
  }

  private void sendBinary(ByteBuffer row, List<PgColumn> columns, List<Boolean> formats) {
    Message fields = new Message('D', row.position(1 + Integer.BYTES + Short.BYTES));
    // All first, so that a value that fails leaves no half of a message.
    List<byte @Nullable []> values = new ArrayList<>(columns.size());
    for (PgColumn column : columns) {
      ByteBuffer field = fields.value();
      PgType type = Portal.isBinary(formats, values.size()) ? column.type() : PgType.TEXT;
      values.add(field == null ? null : BinaryValues.encode(type, UTF_8.decode(field).toString()));
    }
    out.begin('D').int16(values.size());
    values.forEach(out::value);
    out.end();
  }

  private void describeRows(@Nullable List<PgColumn> columns, List<Boolean> formats) {
    if (columns == null) {
      out.begin('n').end();
      return;
    }
    out.begin('T').int16(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      PgColumn column = columns.get(i);
      out.string(column.name()).int32(0).int16(0);
      out.int32(column.type().oid()).int16(column.type().length()).int32(column.modifier());
      out.int16(Portal.isBinary(formats, i) ? 1 : 0);
    }
    out.end();
  }

  private static boolean isOfStatement(Message message) {
    return switch (message.letter()) {
      case 'S' -> true;
      case 'P' -> false;
      default -> throw message.damaged();
    };
  }

  private static PgType typeOf(int oid) {
    return oid == 0
        ? PgType.UNKNOWN
        : PgType.withOid(oid)
            .orElseThrow(
                () ->
                    SqlState.FEATURE_NOT_SUPPORTED.error(
                        "This server lacks the type with the OID %d. Send the parameter as text.",
                        oid));
  }

  /** For each, whether it is binary. */
  private static List<Boolean> formats(Message message) {
    return list(
        message,
        () ->
            switch (message.int16()) {
              case 0 -> false;
              case 1 -> true;
              default -> throw message.damaged();
            });
  }

  private static <T> List<T> list(Message message, Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = message.int16(); left > 0; left--) {
      items.add(item.get());
    }
    return items;
  }
}
