package io.kylinmr.rest;

import static java.util.Objects.requireNonNull;

import io.javalin.http.Context;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Where a request names the project that it is about, directly or through something in it. */
public record Target(Kind kind, Place place, String name) {
  /** What the name stands for. */
  public enum Kind {
    PROJECT,
    CUBE,
    /** Projects may share a model's name; the parameter {@code project} then says which. */
    MODEL,
    JOB
  }

  /** The part of the request that holds the name. */
  public enum Place {
    PATH,
    QUERY,
    BODY
  }

  public static final Target PROJECT = new Target(Kind.PROJECT, Place.PATH, "project");
  public static final Target CUBE = new Target(Kind.CUBE, Place.PATH, "cube");
  public static final Target MODEL = new Target(Kind.MODEL, Place.PATH, "model");
  public static final Target JOB = new Target(Kind.JOB, Place.PATH, "id");
  public static final Target PROJECT_PARAMETER = new Target(Kind.PROJECT, Place.QUERY, "project");
  public static final Target PROJECT_FIELD = new Target(Kind.PROJECT, Place.BODY, "project");

  @Nullable String nameIn(Context request, @Nullable Record body) {
    return switch (place) {
      case PATH -> request.pathParam(name);
      case QUERY -> request.queryParam(name);
      case BODY -> fieldOf(requireNonNull(body));
    };
  }

  // From the record, not the JSON, so that the check and the route cannot read different names.
  private @Nullable String fieldOf(Record body) {
    try {
      Method accessor = body.getClass().getDeclaredMethod(name);
      accessor.setAccessible(true);
      return (String) accessor.invoke(body);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
