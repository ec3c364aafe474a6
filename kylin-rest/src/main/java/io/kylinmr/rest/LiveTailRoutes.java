package io.kylinmr.rest;

import com.google.common.base.Ascii;
import io.javalin.http.Context;
import io.kylinmr.api.BadMessagesResponse;
import io.kylinmr.api.StreamResponse;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.service.stream.StreamStatus;
import io.kylinmr.service.stream.Streams;
import java.util.List;

/** Starts, stops and shows a cube's live stream. */
public record LiveTailRoutes(Streams streams) implements Routes {
  private static final String PATH = "/cubes/{cube}/stream";
  private static final Parameter FORCE =
      Parameter.flag("force", "true stops at once, so answers lose the tail until the next build");

  @Override
  public void addTo(Api api) {
    Access operate = Access.operate(Target.CUBE);
    api.get(PATH, operate, "Gives a live stream's state, lag and bad messages")
        .answer(request -> json(request, streams.status(request.pathParam("cube"))));
    api.put(PATH, operate, "Starts a cube's live stream, which stays on across restarts")
        .answer(request -> json(request, streams.start(request.pathParam("cube"))));
    api.delete(PATH, operate, "Stops a live stream, once a last build has taken in its tail")
        .parameters(FORCE)
        .answer(
            request -> {
              boolean force = Boolean.parseBoolean(new QueryString(request).value(FORCE.name()));
              return json(request, streams.stop(request.pathParam("cube"), force));
            });
  }

  private static StreamResponse json(Context request, StreamStatus status) {
    // A message has fields that no model publishes, and no rule can be applied to it.
    List<BadMessage> shown = Api.audience(request).admins() ? status.lastBad() : List.of();
    return new StreamResponse(
        status.cube(),
        Ascii.toLowerCase(status.state().name()),
        status.problem(),
        status.lagOffsets(),
        status.lag().toMillis(),
        status.tailMessages(),
        status.tailBytes(),
        status.job(),
        status.badMessages(),
        shown.stream()
            .map(
                bad ->
                    new BadMessagesResponse.Message(
                        "tail", bad.partition(), bad.offset(), bad.reason(), bad.excerpt()))
            .toList());
  }
}
