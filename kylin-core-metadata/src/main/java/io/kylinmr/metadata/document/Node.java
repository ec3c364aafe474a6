package io.kylinmr.metadata.document;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.FormatMethod;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.Suggestions;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A JSON value in a definition file, with its path. Asking for the wrong type records an error at
 * that path and treats the value as absent, so reading goes on.
 */
public final class Node {
  private static final int MAX_ENTRIES = 10_000;
  private static final int MAX_MESSAGE_LENGTH = 1000;
  private static final int MIN_ABRIDGED_LENGTH = 4;
  private static final Pattern DATE_AS_NUMBER = Pattern.compile("(19|20)\\d\\d[01]\\d[0-3]\\d");
  private static final Pattern NAME = Pattern.compile("\\w{1,200}");
  private static final List<String> COMMON_FIELDS = List.of("uuid", "last_modified", "version");

  private final JsonNode json;
  private final String path;
  private final Findings findings;

  /** True where an error already explains why this value is absent. */
  private boolean absenceReported;

  private final Set<String> misspelt = new HashSet<>();

  Node(JsonNode json, String path, Findings findings, boolean absenceReported) {
    this.json = json;
    this.path = path;
    this.findings = findings;
    this.absenceReported = absenceReported;
  }

  public Node get(String field) {
    boolean explained =
        absenceReported || misspelt.contains(field) || (isPresent() && !json.isObject());
    JsonNode value = json.path(field);
    return new Node(
        value,
        path.isEmpty() ? field : path + "." + field,
        findings,
        explained && value.isMissingNode());
  }

  /** False for a field that is left out or null. */
  public boolean isPresent() {
    return !json.isMissingNode() && !json.isNull();
  }

  public boolean isText() {
    return json.isTextual();
  }

  public boolean isList() {
    return json.isArray();
  }

  /** Whether it is neither absent, a list nor an object. */
  public boolean isValue() {
    return isPresent() && json.isValueNode();
  }

  public boolean isStrict() {
    return findings.isStrict();
  }

  /**
   * For a field that earlier releases ignored: in a file that was accepted before, errors are
   * notes.
   */
  public Node lenientIfStored() {
    return isStrict() ? this : new Node(json, path, new Findings(findings), absenceReported);
  }

  /** Whether the whole file is free of errors so far. */
  public boolean isFileValid() {
    return !findings.hasErrors();
  }

  @FormatMethod
  public void error(String format, Object... arguments) {
    findings.error(path, Ascii.truncate(format.formatted(arguments), MAX_MESSAGE_LENGTH, "..."));
  }

  public void error(InvalidInputException refusal) {
    error("%s", requireNonNull(refusal.getMessage()));
  }

  @FormatMethod
  public void note(String format, Object... arguments) {
    findings.note(path, Ascii.truncate(format.formatted(arguments), MAX_MESSAGE_LENGTH, "..."));
  }

  /** As {@link Suggestions#didYouMean}, without the search once no more errors are listed. */
  public String suggest(String given, Collection<String> known) {
    return findings.isFull() ? "" : Suggestions.didYouMean(given, known);
  }

  /** Records an error if the value is absent or blank. */
  public Node required() {
    if (!absenceReported
        && (!isPresent() || (isText() && CharMatcher.whitespace().matchesAllOf(json.asText())))) {
      error("This is required, but missing.");
      absenceReported = true;
    }
    return this;
  }

  /** Expects an object, if anything, with these fields. */
  public Node fields(String... known) {
    List<String> all =
        Stream.concat(Stream.of(known), path.isEmpty() ? COMMON_FIELDS.stream() : Stream.empty())
            .toList();
    for (String field : fieldNames()) {
      if (isStrict() && !findings.isFull() && !all.contains(field)) {
        Optional<String> meant = Suggestions.nearest(field, all).or(() -> fullNameOf(field, all));
        if (meant.isPresent()) {
          misspelt.add(meant.get());
          get(field).error("There is no such field. Did you mean '%s'?", meant.get());
        } else {
          get(field).note("This field is unknown, and has no effect.");
        }
      }
    }
    return this;
  }

  /** The absent field that {@code given} is short for, as filter is for filter_condition. */
  private Optional<String> fullNameOf(String given, List<String> known) {
    String part = letters(given);
    return known.stream()
        .filter(field -> part.length() >= MIN_ABRIDGED_LENGTH && !json.has(field))
        .filter(field -> letters(field).startsWith(part) || letters(field).endsWith(part))
        .findFirst();
  }

  private static String letters(String field) {
    return field.replace("_", "").toLowerCase(Locale.ROOT);
  }

  /** Expects an object, if anything. */
  public List<String> fieldNames() {
    return is(json.isObject(), "an object, in { }") && fits(MAX_ENTRIES)
        ? Streams.stream(json.fieldNames()).toList()
        : List.of();
  }

  public List<Node> list() {
    return list(MAX_ENTRIES);
  }

  public List<Node> list(int limit) {
    return entries(limit).map(Node::required).toList();
  }

  private Stream<Node> entries(int limit) {
    int size = is(json.isArray(), "a list, in [ ]") && fits(limit) ? json.size() : 0;
    return IntStream.range(0, size)
        .mapToObj(i -> new Node(json.get(i), path + "[" + i + "]", findings, false));
  }

  public List<Node> nonEmptyList() {
    return nonEmptyList(MAX_ENTRIES);
  }

  public List<Node> nonEmptyList(int limit) {
    if (json.isArray() && json.isEmpty()) {
      error("This list needs at least one entry.");
    }
    return required().list(limit);
  }

  /** A list of texts, each exactly as written, even if blank. */
  public List<String> exactTexts() {
    return entries(MAX_ENTRIES).flatMap(entry -> entry.exactText().stream()).toList();
  }

  /** Text as written. A number or a flag counts as its spelling. */
  public Optional<String> exactText() {
    return is(json.isValueNode(), "text") ? Optional.of(json.asText()) : Optional.empty();
  }

  /** Text without the space around it, no-break spaces included; empty if blank. */
  public Optional<String> text() {
    return exactText().map(CharMatcher.whitespace()::trimFrom).filter(text -> !text.isEmpty());
  }

  /** Text as read by a parser, whose refusal becomes an error here. */
  public <T> Optional<T> parse(Function<String, T> parser) {
    try {
      return text().map(parser);
    } catch (InvalidInputException e) {
      error(e);
      return Optional.empty();
    }
  }

  public Optional<String> name() {
    return parse(Node::checkName);
  }

  /** Refuses what cannot name a project, a model, an alias or a cube. */
  public static String checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new InvalidInputException(
          "'%s' is not a name. Use 1 to 200 letters (A to Z), digits and _.".formatted(name));
    }
    return name;
  }

  /** A whole number, quoted or not. */
  public Optional<Long> number(long min, long max) {
    Optional<Long> value =
        Optional.ofNullable(Longs.tryParse(CharMatcher.whitespace().trimFrom(json.asText())))
            .filter(n -> min <= n && n <= max);
    String range = max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
    return is(value.isPresent(), "a whole number " + range) ? value : Optional.empty();
  }

  /** False if absent. */
  public boolean flag() {
    return oneOf("true", "false").equals(Optional.of("true"));
  }

  /** Matches in any letter case, and gives the choice's own spelling. */
  public Optional<String> oneOf(String... choices) {
    Optional<String> given = text();
    Optional<String> match =
        given.flatMap(text -> Stream.of(choices).filter(text::equalsIgnoreCase).findFirst());
    if (given.isPresent()) {
      is(match.isPresent(), "one of " + String.join(", ", choices));
    }
    return match;
  }

  /** UTC milliseconds, from those or from a date with an optional time. */
  public Optional<Long> instant() {
    return parse(Node::toMillis);
  }

  private static long toMillis(String text) {
    // As milliseconds, 20240131 would be a moment of 1 January 1970.
    Long millis = DATE_AS_NUMBER.matcher(text).matches() ? null : Longs.tryParse(text);
    String iso = (text.contains(":") ? text.replace(' ', 'T') : text + "T00:00").replace('/', '-');
    try {
      return millis != null
          ? millis
          : LocalDateTime.parse(iso).toInstant(ZoneOffset.UTC).toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      throw new InvalidInputException(
          "'%s' is not a time. Write 2024-01-31, 2024-01-31 06:00:00 or epoch milliseconds."
              .formatted(text),
          e);
    }
  }

  private boolean is(boolean rightType, String expected) {
    if (isPresent() && !rightType) {
      String found = json.isArray() ? "a list" : json.isObject() ? "an object" : json.toString();
      error("This must be %s, but is %s.", expected, found);
    }
    return isPresent() && rightType;
  }

  private boolean fits(int limit) {
    if (json.size() > limit) {
      error("This has %d entries, and the limit is %d.", json.size(), limit);
    }
    return json.size() <= limit;
  }
}
