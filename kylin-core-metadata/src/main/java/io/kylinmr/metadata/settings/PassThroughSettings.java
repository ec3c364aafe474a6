package io.kylinmr.metadata.settings;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The keys under a prefix that are passed on to a library, such as Hadoop. The server may set any.
 * A project, a cube or a request may set only the listed ones, and only to values of the listed
 * form, because others name classes, paths or commands.
 *
 * @param prefixes the prefix, then the older ones that Kylin also takes
 * @param perCube by the library's name for the key
 */
public record PassThroughSettings(List<String> prefixes, Map<String, Form> perCube) {
  /** What a value may look like. */
  public record Form(String pattern, String description) {
    public static final Form COUNT = new Form("[1-9]\\d{0,8}", "a whole number above 0");
    public static final Form BYTES = new Form("[1-9]\\d{0,17}", "a number of bytes above 0");
    public static final Form FLAG = new Form("true|false", "true or false");
  }

  public PassThroughSettings {
    prefixes = List.copyOf(prefixes);
    perCube = Map.copyOf(perCube);
  }

  /** The keys that a definition may set, as settings. */
  public List<Setting<?>> settings() {
    return perCube.entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .<Setting<?>>map(entry -> setting(entry.getKey(), entry.getValue()))
        .toList();
  }

  /** The server's own values, without the prefix. */
  public Map<String, String> ofServer(Settings settings) {
    Map<String, String> values = new TreeMap<>();
    prefixes.forEach(prefix -> settings.withPrefix(prefix).forEach(values::putIfAbsent));
    return values;
  }

  /** The values that a project, a cube or a request has set, without the prefix. */
  public Map<String, String> ofCube(Settings settings) {
    Settings overrides = new Settings(Map.of(), settings.overrides());
    Map<String, String> values = new TreeMap<>();
    perCube.forEach((key, form) -> values.put(key, overrides.get(setting(key, form))));
    values.values().removeIf(String::isEmpty);
    return values;
  }

  private Setting<String> setting(String key, Form form) {
    return new Setting<>(
        prefixes.stream().map(prefix -> prefix + key).toList(),
        "",
        form.description(),
        text -> {
          checkArgument(text.matches(form.pattern()));
          return text;
        },
        true);
  }
}
