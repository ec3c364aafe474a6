package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.net.InetAddresses;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.SameSite;
import io.javalin.http.UnauthorizedResponse;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a request's credentials, for every path that is not public, whether or not it exists. */
public record LoginFilter(Authenticator authenticator) {
  private static final String COOKIE = "JSESSIONID";
  private static final String COOKIE_PATH = "/kylin";
  private static final String CALLER = "caller";
  private static final String PROOF = "proof";

  /** Jetty writes IPv6 addresses in brackets, perhaps with a zone. */
  private static final Pattern AROUND_ADDRESS = Pattern.compile("[\\[\\]]|%.*");

  static Caller callerOf(Context request) {
    return requireNonNull(request.<Caller>attribute(CALLER));
  }

  static boolean hasAdmitted(Context request) {
    return request.attribute(CALLER) != null;
  }

  void admit(Context request) throws IOException {
    // First, so that another site's page cannot use up a user's failed logins either.
    if (isFromAnotherSite(request)) {
      throw new ForbiddenResponse("Pages of other sites may not call this server.");
    }
    String authorization = request.header("Authorization");
    String session = request.cookie(COOKIE);
    Optional<Caller> caller;
    String refusal;
    if (authorization != null) {
      caller = byHeader(authorization, request);
      refusal = "The user name or password is wrong. A server admin can set a new password.";
    } else if (session != null) {
      caller = authenticator.bySession(session);
      refusal = "The session has ended. Log in again, by HTTP Basic authentication.";
    } else {
      caller = Optional.empty();
      refusal = "Log in with a user name and password, by HTTP Basic authentication.";
    }
    if (caller.isEmpty()) {
      // A browser answers Basic with a password box of its own, over a page's sign-in form.
      request.header(
          "WWW-Authenticate",
          request.header("X-Requested-With") == null
              ? "Basic realm=\"Kylin MR\", charset=\"UTF-8\""
              : "Cookie realm=\"Kylin MR\"");
      throw new UnauthorizedResponse(refusal);
    }
    request.attribute(CALLER, caller.get());
  }

  /** Only a password earns a cookie. If a cookie did, a stolen one would never expire. */
  void openSession(Context request) {
    Authenticator.Proof proof = request.attribute(PROOF);
    if (proof != null) {
      Cookie cookie = new Cookie(COOKIE, authenticator.openSession(proof), COOKIE_PATH);
      cookie.setHttpOnly(true);
      cookie.setSameSite(SameSite.STRICT);
      cookie.setSecure(request.req().isSecure());
      request.cookie(cookie);
    }
  }

  void closeSession(Context request) {
    Optional.ofNullable(request.cookie(COOKIE)).ifPresent(authenticator::closeSession);
    request.removeCookie(COOKIE, COOKIE_PATH);
  }

  /** Checks a password as a login does. A failure counts against the same limits. */
  Optional<Authenticator.Proof> byPassword(String name, String password, Context request)
      throws IOException {
    String address = AROUND_ADDRESS.matcher(request.req().getRemoteAddr()).replaceAll("");
    return authenticator.byPassword(
        name, password, InetAddresses.forString(address), request.cookie(COOKIE));
  }

  private Optional<Caller> byHeader(String authorization, Context request) throws IOException {
    String[] parts = authorization.strip().split(" ", 2);
    String credentials = parts.length == 2 ? parts[1].strip() : "";
    if (parts[0].equalsIgnoreCase("Bearer")) {
      return authenticator.byToken(credentials);
    }
    String[] pair;
    try {
      pair = new String(Base64.getDecoder().decode(credentials), UTF_8).split(":", 2);
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
    if (!parts[0].equalsIgnoreCase("Basic") || pair.length != 2) {
      return Optional.empty();
    }
    Optional<Authenticator.Proof> proof = byPassword(pair[0], pair[1], request);
    request.attribute(PROOF, proof.orElse(null));
    return proof.map(Authenticator.Proof::caller);
  }

  /**
   * A browser adds a remembered login to requests that any other site makes it send, and says so in
   * headers that no page can set. Scripts send neither header.
   */
  private static boolean isFromAnotherSite(Context request) {
    String site = request.header("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    String origin = request.header("Origin");
    return origin != null && !origin.endsWith("//" + request.header("Host"));
  }
}
