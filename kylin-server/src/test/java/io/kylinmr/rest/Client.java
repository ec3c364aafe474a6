package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** Calls such as {@code GET /cubes}, which all carry the same headers. */
public record Client(HttpClient http, String base, Map<String, String> headers) {
  public Client(String base) {
    this(HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build(), base, Map.of());
  }

  public Client with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Client(http, base, more);
  }

  public Client as(String user, String password) {
    return with("Authorization", basic(user, password));
  }

  static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** A client that sends only the cookie that this one's login earned. */
  public Client loggedIn() throws IOException, InterruptedException {
    String cookie =
        send("POST /user/authentication").headers().firstValue("Set-Cookie").orElseThrow();
    return new Client(http, base, Map.of("Cookie", cookie.substring(0, cookie.indexOf(';'))));
  }

  public int status(String call) throws IOException, InterruptedException {
    return send(call).statusCode();
  }

  public HttpResponse<String> send(String call) throws IOException, InterruptedException {
    return send(call, "");
  }

  public HttpResponse<String> send(String call, String body)
      throws IOException, InterruptedException {
    return http.send(request(call, body), HttpResponse.BodyHandlers.ofString());
  }

  HttpRequest request(String call, String body) {
    String[] parts = call.split(" ", 2);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + parts[1]))
            .method(parts[0], HttpRequest.BodyPublishers.ofString(body));
    headers.forEach(request::header);
    return request.build();
  }
}
