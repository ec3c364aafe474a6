package io.kylinmr.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;

/**
 * Who looks at a project's tables. Equal audiences see the same, so they share plans.
 *
 * @param admins whether they see every table whole, since they choose what to publish. Everyone
 *     else sees what the models publish, less what the {@code rules} take away
 */
public record Audience(boolean admins, List<AccessRule> rules) {
  public static final Audience ADMINS = new Audience(true, List.of());
  public static final Audience READERS = new Audience(false, List.of());

  public Audience {
    checkArgument(!admins || rules.isEmpty());
    rules = List.copyOf(rules);
  }

  public static Audience under(List<AccessRule> rules) {
    return new Audience(false, rules);
  }

  /** Such an audience sees no models and no cubes, which tell of all columns and all rows. */
  public boolean hasRules() {
    return !rules.isEmpty();
  }

  /** Such an audience is not told how much a query reads, since that counts hidden rows too. */
  public boolean hasRowRules() {
    return hasRules() && rules.stream().anyMatch(rule -> rule.kind() == AccessRule.Kind.ROWS);
  }
}
