package io.kylinmr.api;

/** A saved definition, and its path in Kylin's layout. */
public record DefinitionResponse(String path, String text) {}
