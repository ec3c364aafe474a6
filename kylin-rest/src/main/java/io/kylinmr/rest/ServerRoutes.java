package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import io.javalin.http.ServiceUnavailableResponse;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the server says about itself. */
public record ServerRoutes(Users users, Metrics metrics) implements Routes {
  private static final Logger LOG = LoggerFactory.getLogger(ServerRoutes.class);

  @Override
  public void addTo(Api api) {
    api.get("/health", Access.PUBLIC, "Says whether the server can read its metadata")
        .answer(request -> health());
    api.get("/metrics", Access.ANY_USER, "Gives metrics in Prometheus's text format")
        .write(Metrics.CONTENT_TYPE, metrics::write);
    api.get("/openapi.json", Access.ANY_USER, "Describes this API")
        .answer(request -> OpenApi.describe(api.operations(), RestServer.version()));
    api.get("/admin/version", Access.ANY_USER, "Gives the server's version")
        .answer(request -> Api.object().put("kylin.version", RestServer.version()));
  }

  private JsonNode health() {
    try {
      users.list();
    } catch (IOException e) {
      LOG.error("The health check failed: {}", e.toString());
      // The cause names files, and anyone may be asking.
      throw new ServiceUnavailableResponse("The server is not healthy. Its log says why.");
    }
    return Api.object().put("status", "UP");
  }
}
