type Html = import("lit-html").TemplateResult;

/** Whatever a template can show. Text stays text. */
type Content = Html | string | number | null | undefined | readonly Content[];

/** Where the user is, for as long as they stay there. */
interface Place {
  project: string;
  /** The table, model, cube or job that the address names. */
  name: string;
  search: URLSearchParams;
  left: AbortSignal;
  /** A page that holds unsaved work replaces this. */
  hasUnsavedWork: () => boolean;
}

/** Runs once for each visit. What it returns runs for each redraw. */
type Page = (place: Place) => () => Content;

/** These two come as scripts, not as modules. */
interface Window {
  ace: typeof import("ace-builds");
  Papa: typeof import("papaparse");
}
