package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.kylinmr.catalog.Redactor;

/** Keeps what is not published out of the text in answers about cubes and jobs. */
final class Redaction {
  private static final String REDACTOR = "redactor";

  /**
   * Text without a space or a dot is a status or a name, which stays even if a hidden column has
   * the same name.
   */
  private static final CharMatcher SPACE_OR_DOT = CharMatcher.anyOf(" .");

  private Redaction() {}

  /** Has the request's answer redacted, and its refusal too. */
  static void require(Context request, Redactor redactor) {
    request.attribute(REDACTOR, redactor);
  }

  static JsonNode of(Context request, JsonNode answer) {
    Redactor redactor = request.attribute(REDACTOR);
    // A 404 repeats the name that was asked for, so withholding it would confirm a guess.
    return redactor == null || request.status() == HttpStatus.NOT_FOUND
        ? answer
        : of(redactor, answer);
  }

  static JsonNode of(Redactor redactor, JsonNode json) {
    if (json.isArray()) {
      return Api.array(json.valueStream().map(element -> of(redactor, element)));
    } else if (json.isObject()) {
      ObjectNode copy = Api.object();
      json.forEachEntry((field, value) -> copy.set(field, of(redactor, value)));
      return copy;
    }
    return json.isTextual() && SPACE_OR_DOT.matchesAnyOf(json.asText())
        ? TextNode.valueOf(redactor.redact(json.asText()))
        : json;
  }
}
