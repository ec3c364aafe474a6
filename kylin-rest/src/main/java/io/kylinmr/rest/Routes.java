package io.kylinmr.rest;

/** A group of routes. */
@FunctionalInterface
public interface Routes {
  void addTo(Api api);
}
