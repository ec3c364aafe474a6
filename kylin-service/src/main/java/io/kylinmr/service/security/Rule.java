package io.kylinmr.service.security;

import io.kylinmr.catalog.AccessRule;

/** What a user or a group may not read in a project. No later rule gets the same id. */
public record Rule(long id, String project, Holder holder, AccessRule access) {}
