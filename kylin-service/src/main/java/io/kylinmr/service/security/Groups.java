package io.kylinmr.service.security;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.Suggestions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** The groups, their members and their roles. Names match in any letter case. */
public record Groups(Users users) {
  public List<Group> list() throws IOException {
    return users.stored().groups();
  }

  public Group add(String name) throws IOException {
    if (!Group.isName(name)) {
      throw new InvalidInputException(
              "'%s' cannot be a group's name. Use up to 256 characters, with no slash and no space at either end."
                  .formatted(name))
          .at("name");
    }
    return users.update(
        draft -> {
          Group other = draft.groups.putIfAbsent(name, Group.empty(name));
          if (other != null) {
            throw new ConflictException(
                    "There is a group '%s' already. Choose another name.".formatted(other.name()))
                .coded(ErrorCode.NAME_TAKEN)
                .at("name");
          }
          return draft.group(name);
        });
  }

  public void remove(String name) throws IOException {
    checkIsNotEveryone(name);
    users.update(
        draft -> {
          draft.checkHasNoRules(new Holder(true, draft.group(name).name()));
          return requireNonNull(draft.groups.remove(name));
        });
  }

  public Group leave(String name, String user) throws IOException {
    checkIsNotEveryone(name);
    return change(
        name,
        (group, draft) -> {
          if (!group.members().contains(user)) {
            throw new NotFoundException(
                "The group '%s' lists no member '%s'.%s One whom the directory puts there must leave it in the directory."
                    .formatted(group.name(), user, Suggestions.didYouMean(user, group.members())));
          }
          return group.withMember(user, false);
        });
  }

  /**
   * Makes all these changes or none. One that is made already is no mistake.
   *
   * @param members whether each of these users is to be one
   * @param roles by project; an empty one is revoked
   */
  public Group edit(String name, Map<String, Boolean> members, Map<String, Optional<Role>> roles)
      throws IOException {
    if (!members.isEmpty()) {
      checkIsNotEveryone(name);
    }
    return change(
        name,
        (group, draft) -> {
          Group changed = group;
          for (Map.Entry<String, Boolean> member : members.entrySet()) {
            boolean joins = Boolean.TRUE.equals(member.getValue());
            changed =
                changed.withMember(
                    joins ? draft.user(member.getKey()).name() : member.getKey(), joins);
          }
          for (Map.Entry<String, Optional<Role>> role : roles.entrySet()) {
            changed = changed.withRole(role.getKey(), role.getValue().orElse(null));
          }
          return changed;
        });
  }

  /** Replaces any role that the group has in the project. */
  public Group grant(String name, String project, Role role) throws IOException {
    return edit(name, Map.of(), Map.of(project, Optional.of(role)));
  }

  public Group revoke(String name, String project) throws IOException {
    return change(
        name,
        (group, draft) -> {
          if (!group.roles().containsKey(project)) {
            throw new NotFoundException(
                "The group '%s' has no role in project '%s'.%s `group list` shows the roles."
                    .formatted(
                        group.name(),
                        project,
                        Suggestions.didYouMean(project, group.roles().keySet())));
          }
          return group.withRole(project, null);
        });
  }

  private Group change(String name, BiFunction<Group, Accounts.Draft, Group> change)
      throws IOException {
    return users.update(
        draft -> {
          Group changed = change.apply(draft.group(name), draft);
          draft.groups.put(name, changed);
          return changed;
        });
  }

  private static void checkIsNotEveryone(String name) {
    if (name.equalsIgnoreCase(Group.EVERYONE)) {
      throw new ConflictException(
          "ALL_USERS always stays, and has every user. Change its roles, or add another group.");
    }
  }
}
