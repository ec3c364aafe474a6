package io.kylinmr.metadata.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses definition files, within limits. */
public final class JsonText {
  public static final int MAX_LENGTH = 16 << 20;
  private static final int MAX_DEPTH = 100;
  private static final int MAX_TOKENS = 2_000_000;
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(MAX_DEPTH)
                      .maxTokenCount(MAX_TOKENS)
                      .build())
              .build());

  /** Jackson's messages go on to name its own options, which users cannot set. */
  private static final Pattern JACKSON_ADVICE =
      Pattern.compile(
          "(?s) \\((?:start marker at|for \\w+ starting at|not recognized as one since).*"
              + "|: enable `.*|, from `[^`]*`");

  private JsonText() {}

  /** The file's one object, or empty after an error. */
  public static Optional<Node> parse(String text, Findings findings) {
    if (text.length() > MAX_LENGTH) {
      findings.error("", "The file is over the limit of 16 MiB for a definition.");
      return Optional.empty();
    }
    try (JsonParser parser = MAPPER.createParser(text)) {
      JsonNode root = MAPPER.readTree(parser);
      if (!(root instanceof ObjectNode)) {
        findings.error("", "A definition is one JSON object, in { }, and this file holds none.");
      } else if (parser.nextToken() != null) {
        findings.error(
            place(parser.currentTokenLocation()),
            "Text follows the definition. Put each definition in a file of its own.");
      } else {
        return Optional.of(new Node(root, "", findings, false));
      }
    } catch (StreamConstraintsException e) {
      findings.error("", "The file is over a limit: " + reason(e) + ".");
    } catch (JsonProcessingException e) {
      String reason =
          Optional.ofNullable(e.getLocation())
              .flatMap(location -> JsonSyntaxHints.at(text, (int) location.getCharOffset()))
              .orElseGet(() -> reason(e));
      findings.error(place(e.getLocation()), "This is not valid JSON: " + reason + ".");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.empty();
  }

  /** Whether two valid texts differ at most in layout and in the order of fields. */
  public static boolean same(String one, String other) {
    return tree(one).equals(tree(other));
  }

  /** A valid text with one field set. */
  public static String with(String text, String field, String value) {
    return tree(text).put(field, value).toPrettyString() + "\n";
  }

  /** A valid text without some fields of one of its objects. */
  public static String without(String text, String object, Collection<String> fields) {
    ObjectNode root = tree(text);
    root.withObjectProperty(object).remove(fields);
    return root.toPrettyString() + "\n";
  }

  /** A valid text as a tree that the caller may change. */
  public static ObjectNode tree(String text) {
    try {
      return MAPPER.readValue(text, ObjectNode.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String place(@Nullable JsonLocation location) {
    return location == null
        ? ""
        : "line " + location.getLineNr() + ", column " + location.getColumnNr();
  }

  private static String reason(JsonProcessingException e) {
    return JACKSON_ADVICE.matcher(e.getOriginalMessage()).replaceAll("");
  }
}
