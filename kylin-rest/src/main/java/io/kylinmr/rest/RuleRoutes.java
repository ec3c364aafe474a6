package io.kylinmr.rest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import io.javalin.http.Context;
import io.kylinmr.api.RuleResponse;
import io.kylinmr.api.UserRequests.NewRuleBody;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.security.Holder;
import io.kylinmr.service.security.Rule;
import io.kylinmr.service.security.Rules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The management of rules. */
public record RuleRoutes(Rules rules, Catalog catalog) implements Routes {
  @Override
  public void addTo(Api api) {
    api.get("/rules", Access.SERVER_ADMIN, "Lists rules")
        .parameters(Parameter.text("project", "Only this project's"))
        .answer(this::list);
    api.post("/rules", Access.SERVER_ADMIN, "Denies a table, hides columns or limits rows")
        .answer(NewRuleBody.class, this::add);
    api.delete("/rules/{rule}", Access.SERVER_ADMIN, "Removes a rule").answer(this::remove);
  }

  private List<RuleResponse> list(Context request) throws IOException {
    String given = new QueryString(request).value("project");
    String project = given == null ? null : UserRoutes.existingProject(catalog, given);
    List<RuleResponse> all = new ArrayList<>();
    for (Rule rule : rules.list()) {
      if (project == null || project.equalsIgnoreCase(rule.project())) {
        all.add(json(rule));
      }
    }
    return all;
  }

  private RuleResponse add(Context request, NewRuleBody body) throws IOException {
    if ((body.user() == null) == (body.group() == null)) {
      throw new InvalidInputException("A rule is for either a user or a group. Name one of them.");
    }
    String label = Api.required(body.kind(), "kind");
    AccessRule.Kind kind =
        Stream.of(AccessRule.Kind.values())
            .filter(known -> known.label().equalsIgnoreCase(label))
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "There is no kind of rule '%s'. Choose deny, hide or rows."
                            .formatted(label)));
    List<String> columns = requireNonNullElse(body.columns(), List.of());
    columns.forEach(column -> Api.required(column, "each of columns"));
    Rule rule =
        rules.add(
            UserRoutes.existingProject(catalog, Api.required(body.project(), "project")),
            body.group() == null
                ? new Holder(false, requireNonNull(body.user()))
                : new Holder(true, body.group()),
            kind,
            Api.required(body.table(), "table"),
            columns,
            Strings.nullToEmpty(body.condition()));
    return json(UserRoutes.logged(request, rule));
  }

  private JsonNode remove(Context request) throws IOException {
    Long id = Longs.tryParse(request.pathParam("rule"));
    if (id == null) {
      throw new InvalidInputException("A rule is named by its number, which `rule list` shows.");
    }
    rules.remove(id);
    UserRoutes.logged(request, "no such rule");
    return MissingNode.getInstance();
  }

  private RuleResponse json(Rule rule) throws IOException {
    Holder holder = rule.holder();
    AccessRule access = rule.access();
    return new RuleResponse(
        rule.id(),
        rule.project(),
        holder.group() ? null : holder.name(),
        holder.group() ? holder.name() : null,
        access.kind().label(),
        access.table().toString(),
        access.columns(),
        access.condition(),
        access.reach().stream().map(TableName::toString).toList(),
        rules.faultOf(rule).orElse(null));
  }
}
