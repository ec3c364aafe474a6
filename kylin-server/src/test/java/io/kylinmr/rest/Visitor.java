package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import java.io.Closeable;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Someone at the console, in headless Chromium. They find things as a screen reader would, and type
 * key by key, because a page may answer a single key wrongly and a pasted text rightly.
 */
final class Visitor implements Closeable {
  /** Each look waits for what it expects, so this is reached only by a failure. */
  private static final int PATIENCE_MILLIS = 1000 * Integer.getInteger("kylin.test.patience", 300);

  private static final List<String> OFFLINE =
      List.of(
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync");

  final Page page;
  private final Playwright playwright;
  private final String home;
  private final List<String> errors = new ArrayList<>();

  Visitor(Path chromium, URI api) {
    home = api.resolve("/kylin/").toString();
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    page =
        playwright
            .chromium()
            .launch(new BrowserType.LaunchOptions().setExecutablePath(chromium).setArgs(OFFLINE))
            .newPage(
                new Browser.NewPageOptions().setViewportSize(1024, 768).setIgnoreHTTPSErrors(true));
    page.setDefaultTimeout(PATIENCE_MILLIS);
    PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
    page.onPageError(errors::add);
    page.onConsoleMessage(
        message -> {
          if (message.type().equals("error")) {
            errors.add(message.text() + " at " + message.location());
          }
        });
    page.onRequest(
        request -> {
          if (!request.url().startsWith(home)) {
            errors.add("A request left the console: " + request.url());
          }
        });
    page.navigate(home);
  }

  static Optional<Path> findChromium() {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .flatMap(
            folder ->
                Stream.of("chromium", "chromium-browser", "google-chrome")
                    .map(name -> Path.of(folder, name)))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** What has gone wrong in the browser since the last call. */
  List<String> takeErrors() {
    List<String> taken = List.copyOf(errors);
    errors.clear();
    return taken;
  }

  void open(String address) {
    page.navigate(home + "#" + address);
  }

  /** With the keyboard alone. */
  void signIn(String user) {
    type("User name", user);
    page.keyboard().press("Tab");
    page.keyboard().type(TestServer.PASSWORD);
    page.keyboard().press("Enter");
    find(AriaRole.NAVIGATION, "Main").waitFor();
  }

  /**
   * Waits for the page to load anew. Until then, a call of its own may be refused, and bring up a
   * form that is about to go.
   */
  void signOut() {
    List<String> earlier = takeErrors();
    page.evaluate("document.documentElement.dataset.leaving = true");
    press("Sign out");
    PlaywrightAssertions.assertThat(page.locator("html[data-leaving]")).hasCount(0);
    errors.removeIf(error -> error.contains("status of 401"));
    errors.addAll(0, earlier);
  }

  Locator find(AriaRole role, String name) {
    return find(page.locator("body"), role, name);
  }

  static Locator find(Locator within, AriaRole role, String name) {
    return within.getByRole(role, new Locator.GetByRoleOptions().setName(name).setExact(true));
  }

  /** A button or a link. */
  Locator control(String name) {
    return find(AriaRole.BUTTON, name).or(find(AriaRole.LINK, name));
  }

  void press(String... names) {
    Stream.of(names).forEach(name -> control(name).click());
  }

  /** Goes to a section by the sidebar, and waits for its heading. */
  void visit(String section) {
    find(find(AriaRole.NAVIGATION, "Main"), AriaRole.LINK, section).click();
    PlaywrightAssertions.assertThat(main().locator("h1")).hasText(section);
  }

  Locator dialog() {
    return page.getByRole(AriaRole.DIALOG);
  }

  /** Presses a button of the dialog, and waits for that to close. */
  void confirm(String name) {
    find(dialog(), AriaRole.BUTTON, name).click();
    PlaywrightAssertions.assertThat(dialog()).hasCount(0);
  }

  Locator field(String label) {
    return field(page.locator("body"), label);
  }

  Locator field(Locator within, String label) {
    return within
        .getByLabel(label, new Locator.GetByLabelOptions().setExact(true))
        .and(page.locator("input, select, textarea"));
  }

  /** Replaces what the field holds. */
  void type(String label, String text) {
    type(field(label), text);
  }

  void type(Locator field, String text) {
    // A key does not wait for the drawing that enables its field.
    PlaywrightAssertions.assertThat(field).isEditable();
    field.press("ControlOrMeta+A");
    typeOverSelection(text);
  }

  private void typeOverSelection(String text) {
    page.keyboard().press("Delete");
    page.keyboard().type(text);
  }

  Locator main() {
    return page.getByRole(AriaRole.MAIN);
  }

  /** The value under a label, such as a cube's size. */
  Locator figure(String label) {
    return main().locator("dt:text-is('" + label + "') + dd");
  }

  void chooseFile(String name, String text) {
    field("CSV or Parquet file")
        .setInputFiles(new FilePayload(name, "text/csv", text.getBytes(UTF_8)));
  }

  Locator editor() {
    return main().locator(".ace_editor");
  }

  void query(String sql) {
    // From the page itself, the editor that is about to be replaced might take the keys.
    visit("Data");
    visit("Query");
    write(sql);
    page.keyboard().press("ControlOrMeta+Enter");
  }

  /** Replaces what the SQL editor holds. */
  void write(String sql) {
    // At its corner, which no list of completions covers.
    editor().click(new Locator.ClickOptions().setPosition(60, 4));
    page.keyboard().press("ControlOrMeta+A");
    typeOverSelection(sql);
  }

  /** The cells of the result that are drawn, row by row. */
  Locator cells() {
    return find(AriaRole.REGION, "Result").getByRole(AriaRole.GRIDCELL);
  }

  /** Whether the page fits the narrowest window that it is made for. */
  boolean fitsTheWindow() {
    return (Boolean) page.evaluate("document.documentElement.scrollWidth <= innerWidth");
  }

  /**
   * If {@code kylin.test.screenshots} names a folder, saves there what a wide window shows, and the
   * whole page in the narrowest.
   */
  void screenshot(String name) {
    String folder = System.getProperty("kylin.test.screenshots");
    for (int width : folder == null ? List.<Integer>of() : List.of(1280, 1024)) {
      boolean narrowest = width == 1024;
      page.setViewportSize(width, narrowest ? 768 : 870);
      page.evaluate("scrollTo({top: 0, behavior: 'instant'})");
      page.evaluate(
          "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
      Path file = Path.of(folder, "%s-%d.png".formatted(name, width));
      page.screenshot(new Page.ScreenshotOptions().setPath(file).setFullPage(narrowest));
    }
  }

  @Override
  public void close() {
    playwright.close();
  }
}
