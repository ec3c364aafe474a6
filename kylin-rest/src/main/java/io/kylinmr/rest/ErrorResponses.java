package io.kylinmr.rest;

import com.google.common.base.Ascii;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.http.MethodNotAllowedResponse;
import io.javalin.router.EndpointNotFound;
import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.service.security.TooManyLoginsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a failed request with the fitting status and Kylin's body, which has no stack trace. */
final class ErrorResponses {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorResponses.class);

  record Reason(int status, String message) {}

  private ErrorResponses() {}

  static void addTo(RoutesConfig routes) {
    routes.exception(
        HttpResponseException.class,
        (e, request) -> refuse(request, e.getStatus(), String.valueOf(e.getMessage()), null));
    routes.exception(
        EndpointNotFound.class,
        (e, request) ->
            refuse(
                request,
                e.getStatus(),
                "There is no call %s %s. %s/openapi.json lists them."
                    .formatted(request.method(), request.path(), Api.BASE),
                null));
    routes.exception(
        MethodNotAllowedResponse.class,
        (e, request) -> {
          String allowed = String.join(", ", e.getDetails().values());
          refuse(
              request.header("Allow", allowed),
              e.getStatus(),
              "%s takes no %s. Use %s.".formatted(request.path(), request.method(), allowed),
              null);
        });
    routes.exception(
        Exception.class,
        (e, request) -> {
          if (e instanceof TooManyLoginsException early) {
            request.header("Retry-After", Long.toString(early.seconds()));
          }
          Reason reason = reasonFor(request, e);
          UserException known = e instanceof UserException refusal ? refusal : null;
          refuse(request, reason.status(), reason.message(), known);
        });
  }

  /** What a client is told of a failure. A fault of the server's is logged. */
  static Reason reasonFor(Context request, Throwable failure) {
    if (failure instanceof UserException refusal) {
      return new Reason(statusOf(refusal).getCode(), String.valueOf(refusal.getMessage()));
    }
    LOG.error("{} {} failed", request.method(), request.path(), failure);
    return new Reason(
        HttpStatus.INTERNAL_SERVER_ERROR.getCode(),
        (LoginFilter.hasAdmitted(request)
                ? Failure.of(failure).message()
                : "The server has failed.")
            + " (The server's log has the details.)");
  }

  private static HttpStatus statusOf(UserException refusal) {
    return switch (refusal.generalCode()) {
      case NOT_FOUND -> HttpStatus.NOT_FOUND;
      case FORBIDDEN -> HttpStatus.FORBIDDEN;
      case CONFLICT -> HttpStatus.CONFLICT;
      case BUSY -> HttpStatus.TOO_MANY_REQUESTS;
      case FAILED -> HttpStatus.SERVICE_UNAVAILABLE;
      default -> HttpStatus.BAD_REQUEST;
    };
  }

  /** For a failure that has only a status. */
  private static ErrorCode codeOf(int status) {
    return switch (HttpStatus.forStatus(status)) {
      case UNAUTHORIZED -> ErrorCode.LOGIN_NEEDED;
      case FORBIDDEN -> ErrorCode.FORBIDDEN;
      case NOT_FOUND -> ErrorCode.NOT_FOUND;
      case CONFLICT -> ErrorCode.CONFLICT;
      case TOO_MANY_REQUESTS -> ErrorCode.BUSY;
      default ->
          HttpStatus.forStatus(status).isServerError() ? ErrorCode.FAILED : ErrorCode.INVALID;
    };
  }

  /** Kylin's clients expect 999 in {@code code}, so ours goes by another name. */
  private static void refuse(
      Context request, int status, String message, @Nullable UserException known) {
    ErrorCode code = known == null ? codeOf(status) : known.code();
    Api.send(
        request.status(status),
        Api.object()
            .put("code", "999")
            .put("errorCode", Ascii.toLowerCase(code.name()))
            .put("field", known == null ? null : known.field())
            .putNull("data")
            .put("msg", message)
            .put("exception", message)
            .put("stacktrace", "")
            .put("url", request.url()));
  }
}
