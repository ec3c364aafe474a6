package io.kylinmr.postgres.session;

import com.google.common.collect.Lists;
import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A session's transaction. Nothing can be written, so all that it commits or rolls back is the
 * session's settings. Outside BEGIN, each message of simple queries is one, and so is all up to a
 * Sync.
 */
final class Transaction {
  /**
   * The settings at a savepoint.
   *
   * @param lasting leaves out what SET LOCAL did
   * @param characters of all the settings that this and the earlier ones keep
   */
  private record Snapshot(
      String savepoint, SessionSettings present, SessionSettings lasting, int characters) {}

  private static final int MAX_SAVEPOINTS = 10_000;
  private static final int MAX_CHARACTERS = 1_000_000;

  private final List<Snapshot> savepoints = new ArrayList<>();
  private SessionSettings committed;
  private SessionSettings present;
  private SessionSettings lasting;
  private boolean open;
  private boolean failed;

  Transaction(SessionSettings settings) {
    committed = settings;
    present = settings;
    lasting = settings;
  }

  SessionSettings settings() {
    return present;
  }

  boolean isOpen() {
    return open;
  }

  boolean hasFailed() {
    return failed;
  }

  /** As ReadyForQuery has it. */
  char status() {
    return failed ? 'E' : open ? 'T' : 'I';
  }

  void change(boolean local, UnaryOperator<SessionSettings> change) {
    present = change.apply(present);
    lasting = local ? lasting : change.apply(lasting);
  }

  void begin() {
    open = true;
  }

  void fail() {
    failed = open;
  }

  void end(boolean commit) {
    committed = commit ? lasting : committed;
    present = committed;
    lasting = committed;
    open = false;
    failed = false;
    savepoints.clear();
  }

  void save(String name) {
    checkIsOpen();
    if (savepoints.size() == MAX_SAVEPOINTS) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "A transaction may have %d savepoints. Release some.", MAX_SAVEPOINTS);
    }
    Snapshot last =
        savepoints.isEmpty()
            ? new Snapshot("", committed, committed, 0)
            : savepoints.get(savepoints.size() - 1);
    if (last.present().equals(present) && last.lasting().equals(lasting)) {
      savepoints.add(new Snapshot(name, last.present(), last.lasting(), last.characters()));
      return;
    }
    int characters = last.characters() + charactersOf(present) + charactersOf(lasting);
    if (characters > MAX_CHARACTERS) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "A transaction's savepoints may keep %d characters of settings. Release some.",
          MAX_CHARACTERS);
    }
    savepoints.add(new Snapshot(name, present, lasting, characters));
  }

  private static int charactersOf(SessionSettings settings) {
    return settings.values().toString().length();
  }

  void release(String name) {
    savepoints.subList(indexOf(name), savepoints.size()).clear();
  }

  void rollBackTo(String name) {
    int index = indexOf(name);
    present = savepoints.get(index).present();
    lasting = savepoints.get(index).lasting();
    failed = false;
    savepoints.subList(index + 1, savepoints.size()).clear();
  }

  private int indexOf(String name) {
    checkIsOpen();
    int index = Lists.transform(savepoints, Snapshot::savepoint).lastIndexOf(name);
    if (index < 0) {
      throw SqlState.INVALID_SAVEPOINT_SPECIFICATION.error("There is no savepoint '%s'.", name);
    }
    return index;
  }

  private void checkIsOpen() {
    if (!open) {
      throw SqlState.NO_ACTIVE_SQL_TRANSACTION.error("A savepoint needs a transaction. BEGIN one.");
    }
  }
}
