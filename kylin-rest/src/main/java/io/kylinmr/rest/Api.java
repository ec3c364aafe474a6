package io.kylinmr.rest;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.config.RoutesConfig;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.kylinmr.catalog.Audience;
import io.kylinmr.service.security.AccessPolicy;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares routes under {@code /kylin/api}. A route exists only through here, so each states who
 * may call it, and can read only the parameters and the body that it declares.
 */
public final class Api {
  /** Answers one request with what Jackson can write. A {@code MissingNode} is an empty answer. */
  @FunctionalInterface
  public interface Route {
    @Nullable Object answer(Context request) throws IOException, InterruptedException;
  }

  /** Answers one request that has a JSON body. */
  @FunctionalInterface
  public interface BodyRoute<T> {
    @Nullable Object answer(Context request, T body) throws IOException, InterruptedException;
  }

  /** Writes the JSON answer to one request itself. */
  @FunctionalInterface
  public interface BodyWriter<T> {
    void write(Context request, T body) throws IOException, InterruptedException;
  }

  /** A route that takes effect once it is given its answer. */
  public final class Declaration {
    private final HandlerType method;
    private final String path;
    private final Access access;
    private final String summary;
    private final List<Parameter> parameters = new ArrayList<>();
    private int bodyLimit = RequestBodies.SMALL;
    private boolean redacted = true;

    private Declaration(HandlerType method, String path, Access access, String summary) {
      this.method = method;
      this.path = path;
      this.access = access;
      this.summary = summary;
    }

    public Declaration parameters(Parameter... more) {
      parameters.addAll(List.of(more));
      return this;
    }

    public Declaration largeBody() {
      bodyLimit = RequestBodies.LARGE;
      return this;
    }

    /** For a cube's present definition, which names only published columns. */
    public Declaration verbatim() {
      redacted = false;
      return this;
    }

    public void answer(Route route) {
      write(JSON_TYPE, request -> send(request, tree(route.answer(request))));
    }

    public <T extends Record> void answer(Class<T> bodyType, BodyRoute<T> route) {
      write(bodyType, (request, body) -> send(request, tree(route.answer(request, body))));
    }

    public <T extends Record> void write(Class<T> bodyType, BodyWriter<T> writer) {
      add(
          new Endpoint(method, path, access, summary, parameters, bodyType, JSON_TYPE),
          request ->
              bodies.read(
                  request,
                  bodyType,
                  bodyLimit,
                  body -> {
                    checkProject(access, redacted, request, body);
                    writer.write(request.contentType(JSON_TYPE + ";charset=UTF-8"), body);
                  }));
    }

    /** For a handler that writes the answer itself. */
    public void write(String contentType, Handler handler) {
      add(
          new Endpoint(method, path, access, summary, parameters, null, contentType),
          request -> {
            checkProject(access, redacted, request, null);
            handler.handle(request.contentType(contentType));
          });
    }
  }

  public static final String BASE = "/kylin/api";
  private static final String JSON_TYPE = "application/json";
  private static final String OPERATION = "operation";
  private static final String PROJECT = "project";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final RequestBodies bodies = new RequestBodies();
  private final RoutesConfig routes;
  private final AccessPolicy policy;
  private final List<Endpoint> operations = new ArrayList<>();
  private final Set<String> publicCalls = new HashSet<>();

  Api(RoutesConfig routes, AccessPolicy policy) {
    this.routes = routes;
    this.policy = policy;
  }

  public Declaration get(String path, Access access, String summary) {
    return new Declaration(HandlerType.GET, path, access, summary);
  }

  public Declaration post(String path, Access access, String summary) {
    return new Declaration(HandlerType.POST, path, access, summary);
  }

  public Declaration put(String path, Access access, String summary) {
    return new Declaration(HandlerType.PUT, path, access, summary);
  }

  public Declaration delete(String path, Access access, String summary) {
    return new Declaration(HandlerType.DELETE, path, access, summary);
  }

  List<Endpoint> operations() {
    return List.copyOf(operations);
  }

  /** Only an exact path is public, so no other spelling can avoid the login. */
  boolean isPublic(Context request) {
    return publicCalls.contains(request.method().name() + " " + request.path());
  }

  /** Empty if the request reached no route. */
  static Optional<Endpoint> operation(Context request) {
    return Optional.ofNullable(request.attribute(OPERATION));
  }

  public static Caller caller(Context request) {
    return LoginFilter.callerOf(request);
  }

  /** The project in which the route's access rule found the caller's role. */
  public static String project(Context request) {
    return required(request.<String>attribute(PROJECT), "project");
  }

  /** How the caller sees that project's tables. */
  static Audience audience(Context request) {
    return caller(request).audienceIn(project(request));
  }

  /** The values of a query parameter, which the route must have declared. */
  public static List<String> parameter(Context request, String name) {
    Endpoint operation = operation(request).orElseThrow();
    checkState(
        operation.queryParameters().stream().anyMatch(known -> known.name().equals(name)),
        "%s does not declare the parameter %s",
        operation,
        name);
    return request.queryParams(name);
  }

  public static ObjectNode object() {
    return JSON.createObjectNode();
  }

  static ArrayNode array(Stream<? extends JsonNode> elements) {
    ArrayNode array = JSON.createArrayNode();
    elements.forEach(array::add);
    return array;
  }

  public static JsonNode tree(@Nullable Object value) {
    return value instanceof JsonNode tree ? tree : JSON.valueToTree(value);
  }

  /** For JSON that the server has checked or written itself. */
  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T required(@Nullable T value, String name) {
    if (value == null) {
      throw new BadRequestResponse("The request needs a value for %s.".formatted(name));
    }
    return value;
  }

  /** A request's {@code settings}, which may be absent. */
  public static Map<String, String> settings(@Nullable Map<String, String> given) {
    Map<String, String> settings = given == null ? Map.of() : given;
    settings.forEach((key, value) -> required(value, key));
    return settings;
  }

  static void send(Context request, JsonNode answer) {
    request
        .contentType(JSON_TYPE + ";charset=UTF-8")
        .result(Redaction.of(request, answer).toString().getBytes(UTF_8));
  }

  private void add(Endpoint operation, Handler handler) {
    operations.add(operation);
    if (operation.access() == Access.PUBLIC) {
      publicCalls.add(operation.method().name() + " " + BASE + operation.path());
    }
    routes.addHttpHandler(
        operation.method(),
        BASE + operation.path(),
        request -> {
          request.attribute(OPERATION, operation);
          checkRank(operation.access(), request);
          DryRun.checkOffered(operation, request);
          handler.handle(request);
        });
  }

  /** Comes before the body is read, so that a stranger cannot make the server hold a large one. */
  private static void checkRank(Access access, Context request) {
    if (access == Access.OWNER) {
      AccessPolicy.requireOwner(caller(request), request.path());
    } else if (access == Access.SERVER_ADMIN) {
      AccessPolicy.requireServerAdmin(caller(request), request.path());
    }
  }

  /** Finds the project that the request is about, and checks the caller's role there. */
  private void checkProject(Access access, boolean redacted, Context request, @Nullable Record body)
      throws IOException {
    if (!(access instanceof Access.InProject rule)) {
      return;
    }
    Caller caller = caller(request);
    Target target = rule.target();
    String given = target.nameIn(request, body);
    // Only a server admin may name no project.
    if (given == null && caller.isServerAdmin()) {
      return;
    }
    String name = required(given, target.name());
    String project =
        switch (target.kind()) {
          case PROJECT -> name;
          case CUBE -> policy.projectOfCube(caller, name);
          case MODEL -> policy.projectOfModel(caller, name, request.queryParam("project"));
          case JOB -> policy.projectOfJob(caller, name);
        };
    AccessPolicy.requireRole(caller, rule.role(), project);
    request.attribute(PROJECT, project);
    if (redacted && (target.kind() == Target.Kind.CUBE || target.kind() == Target.Kind.JOB)) {
      Redaction.require(request, policy.redactor(caller, project));
    }
  }
}
