package io.kylinmr.rest;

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
}
