package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.webjars.WebJarVersionLocator;

/** The web console's files. They are the same for everyone and hold no data, so need no login. */
final class ConsoleFiles {
  // No part of a path starts with a dot or holds an escape, so no path leaves these two folders.
  private static final Pattern PATHS =
      Pattern.compile("/|/kylin/?|/kylin/(console|lib)(/\\w[\\w.-]{0,99}){1,9}");
  private static final Pattern IMPORT_MAP =
      Pattern.compile("<script type=\"importmap\">(.*?)</script>", Pattern.DOTALL);

  // The editor, the grid and the charts set styles inline. No script may be inline but the map.
  private static final String POLICY =
      "default-src 'self'; script-src 'self' 'sha256-%s'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private static final Map<String, String> TYPES =
      Map.of(
          "js", "text/javascript;charset=UTF-8",
          "css", "text/css;charset=UTF-8",
          "svg", "image/svg+xml",
          "woff2", "font/woff2");

  private final WebJarVersionLocator libraries = new WebJarVersionLocator();

  static boolean has(Context request) {
    return request.method().equals(HandlerType.GET) && PATHS.matcher(request.path()).matches();
  }

  void addTo(RoutesConfig routes) {
    routes.get("/", request -> request.redirect("/kylin/"));
    routes.get("/kylin", ConsoleFiles::sendPage);
    routes.get(
        "/kylin/console/<file>",
        request -> sendFile(request, "console/" + request.pathParam("file")));
    routes.get(
        "/kylin/lib/{library}/<file>",
        request ->
            sendFile(
                request,
                libraries.fullPath(request.pathParam("library"), request.pathParam("file"))));
  }

  private static void sendPage(Context request) throws IOException {
    byte[] page = read(request, "console/index.html");
    Matcher map = IMPORT_MAP.matcher(new String(page, UTF_8));
    // A browser hashes the script after it has made line ends alike.
    String script = map.results().findFirst().orElseThrow().group(1).replace("\r\n", "\n");
    byte[] hash = Hashing.sha256().hashString(script, UTF_8).asBytes();
    request
        .header(
            "Content-Security-Policy", POLICY.formatted(Base64.getEncoder().encodeToString(hash)))
        .header("Referrer-Policy", "same-origin")
        .contentType("text/html;charset=UTF-8")
        .result(page);
  }

  private static void sendFile(Context request, @Nullable String resource) throws IOException {
    String type = TYPES.get(request.path().substring(request.path().lastIndexOf('.') + 1));
    if (resource == null || type == null || !has(request)) {
      throw missing(request);
    }
    byte[] content = read(request, resource);
    String tag = "\"" + Hashing.farmHashFingerprint64().hashBytes(content) + "\"";
    request.header("Cache-Control", "no-cache").header("ETag", tag).contentType(type);
    if (tag.equals(request.header("If-None-Match"))) {
      request.status(HttpStatus.NOT_MODIFIED);
    } else {
      request.result(content);
    }
  }

  private static byte[] read(Context request, String resource) throws IOException {
    try (InputStream in = ConsoleFiles.class.getClassLoader().getResourceAsStream(resource)) {
      if (in == null) {
        throw missing(request);
      }
      return in.readAllBytes();
    }
  }

  private static NotFoundResponse missing(Context request) {
    return new NotFoundResponse("The console has no file %s.".formatted(request.path()));
  }
}
