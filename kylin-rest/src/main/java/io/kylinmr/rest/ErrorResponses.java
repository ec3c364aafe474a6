package io.kylinmr.rest;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.service.query.BusyException;
import io.kylinmr.service.security.ForbiddenException;
import io.kylinmr.service.security.TooManyLoginsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a failed request with the fitting status and Kylin's body, which has no stack trace. */
final class ErrorResponses {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorResponses.class);

  private ErrorResponses() {}

  static void addTo(RoutesConfig routes) {
    routes.exception(
        HttpResponseException.class,
        (e, request) -> refuse(request, e.getStatus(), String.valueOf(e.getMessage())));
    routes.exception(
        TooManyLoginsException.class,
        (e, request) ->
            refuse(
                request.header("Retry-After", Long.toString(e.seconds())),
                HttpStatus.TOO_MANY_REQUESTS.getCode(),
                String.valueOf(e.getMessage())));
    routes.exception(
        UserException.class,
        (e, request) -> refuse(request, statusOf(e).getCode(), String.valueOf(e.getMessage())));
    routes.exception(
        Exception.class,
        (e, request) -> {
          LOG.error("{} {} failed", request.method(), request.path(), e);
          refuse(
              request,
              HttpStatus.INTERNAL_SERVER_ERROR.getCode(),
              (LoginFilter.hasAdmitted(request)
                      ? Failure.of(e).message()
                      : "The server has failed.")
                  + " (The server's log has the details.)");
        });
  }

  private static HttpStatus statusOf(UserException refusal) {
    if (refusal instanceof NotFoundException) {
      return HttpStatus.NOT_FOUND;
    }
    if (refusal instanceof ForbiddenException) {
      return HttpStatus.FORBIDDEN;
    }
    if (refusal instanceof BusyException) {
      return HttpStatus.TOO_MANY_REQUESTS;
    }
    return refusal instanceof ConflictException ? HttpStatus.CONFLICT : HttpStatus.BAD_REQUEST;
  }

  private static void refuse(Context request, int status, String message) {
    Api.send(
        request.status(status),
        Api.object()
            .put("code", "999")
            .putNull("data")
            .put("msg", message)
            .put("exception", message)
            .put("stacktrace", "")
            .put("url", request.url()));
  }
}
