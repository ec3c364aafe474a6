package io.kylinmr.catalog;

import java.util.Comparator;
import java.util.Locale;

/**
 * A definition as it is stored: the text that its user wrote.
 *
 * @param name as the text spells it; for a table, {@code DB.TABLE}
 */
record Document(DefinitionKind kind, String project, String name, String text) {
  /** Two documents with the same key define the same thing. */
  record Key(String project, DefinitionKind kind, String name) implements Comparable<Key> {
    private static final Comparator<Key> ORDER =
        Comparator.comparing(Key::project).thenComparing(Key::kind).thenComparing(Key::name);

    Key {
      project = project.toLowerCase(Locale.ROOT);
      name = name.toLowerCase(Locale.ROOT);
    }

    @Override
    public int compareTo(Key other) {
      return ORDER.compare(this, other);
    }
  }

  Key key() {
    return new Key(project, kind, name);
  }

  DefinitionFile toFile() {
    String suffix = kind == DefinitionKind.TABLE ? "--" + project : "";
    return new DefinitionFile(kind.folder() + "/" + name + suffix + ".json", text);
  }
}
