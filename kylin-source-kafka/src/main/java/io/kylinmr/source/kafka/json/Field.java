package io.kylinmr.source.kafka.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A wanted field, with the wanted ones inside it, and where the latest message had its value. */
final class Field {
  /** What a value is. The bounds of a text leave out its quotes. */
  enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    TEXT,
    ESCAPED_TEXT,
    OBJECT,
    ARRAY
  }

  final @Nullable Field parent;

  /** The number of the last message that had it. */
  long message;

  Kind kind = Kind.NULL;
  int start;
  int end;

  private final byte[] name;
  private final Map<String, Field> children = new HashMap<>();

  /** The same, hashed by their bytes. At least half of it is empty. */
  private @Nullable Field[] table = new Field[1];

  Field(@Nullable Field parent, String name) {
    this.parent = parent;
    this.name = name.getBytes(UTF_8);
  }

  /** The field at this path of upper-case names, which is wanted from now on. */
  Field want(List<String> path) {
    Field field = this;
    for (String step : path) {
      field = field.wantChild(step);
    }
    return field;
  }

  private Field wantChild(String childName) {
    Field child = children.computeIfAbsent(childName, first -> new Field(this, first));
    if (2 * children.size() < table.length) {
      place(child);
    } else {
      table = new Field[4 * table.length];
      children.values().forEach(this::place);
    }
    return child;
  }

  private void place(Field child) {
    table[slotOf(child.name, 0, child.name.length)] = child;
  }

  boolean hasChildren() {
    return table.length > 1;
  }

  /** Finds a name that is ASCII, without making a string of it. */
  @Nullable Field child(byte[] text, int from, int to) {
    return table[slotOf(text, from, to)];
  }

  @Nullable Field child(String childName) {
    return children.get(childName.toUpperCase(Locale.ROOT));
  }

  private int slotOf(byte[] text, int from, int to) {
    int hash = 0;
    for (int at = from; at < to; at++) {
      hash = 31 * hash + (text[at] | ('a' - 'A'));
    }
    int mask = table.length - 1;
    int slot = (hash ^ (hash >>> 7)) & mask;
    for (Field found = table[slot];
        found != null && !found.isNamed(text, from, to);
        found = table[slot]) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean isNamed(byte[] text, int from, int to) {
    if (to - from != name.length) {
      return false;
    }
    for (int i = 0; i < name.length; i++) {
      int letter = text[from + i];
      if ((letter >= 'a' && letter <= 'z' ? letter - ('a' - 'A') : letter) != name[i]) {
        return false;
      }
    }
    return true;
  }

  /** A field that comes twice counts as its last value alone. */
  void forgetChildren() {
    for (Field child : children.values()) {
      child.message = 0;
      child.forgetChildren();
    }
  }
}
