package io.kylinmr.rest;

/** A query parameter that a route reads. {@code type} is OpenAPI's word for it. */
public record Parameter(String name, String type, String description) {
  public static final Parameter LIMIT = number("limit", "The most items to give");
  public static final Parameter OFFSET = number("offset", "How many items to skip");

  public static Parameter text(String name, String description) {
    return new Parameter(name, "string", description);
  }

  public static Parameter number(String name, String description) {
    return new Parameter(name, "integer", description);
  }

  public static Parameter flag(String name, String description) {
    return new Parameter(name, "boolean", description);
  }
}
