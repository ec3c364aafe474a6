import { html } from "lit-html";
import { colour, isDark } from "../core/theme.js";

/** @import { EChartsOption, EChartsType } from "echarts" */

/** How many series or slices have colours of their own. */
export const COLOURS = 12;

/** Keeps an ECharts drawing the size of its element, and in the page's colours. */
class Chart extends HTMLElement {
  /** @type {Promise<EChartsType> | undefined} */
  #chart;
  #drawn = "";
  #sizes = new ResizeObserver(async () => (await this.#chart)?.resize());

  /** @param {EChartsOption} option */
  set option(option) {
    const key = JSON.stringify([isDark(), option]);
    if (key !== this.#drawn) {
      this.#drawn = key;
      this.#chart ??= import("echarts").then(({ init }) => init(this, undefined, { renderer: "svg" }));
      this.#chart.then((chart) => this.isConnected && chart.setOption(themed(option), true));
    }
  }

  connectedCallback() {
    this.#sizes.observe(this);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    this.#chart?.then((chart) => chart.dispose());
  }
}

customElements.define("kylin-chart", Chart);

/** @type {(option: EChartsOption) => EChartsOption} */
const themed = (option) => ({
  animation: false,
  // The six colours, and then the same half transparent.
  color: ["", "80"].flatMap((alpha) => [1, 2, 3, 4, 5, 6].map((number) => colour(`series-${number}`) + alpha)),
  textStyle: { color: colour("quiet"), fontFamily: colour("bs-body-font-family") },
  ...option,
  tooltip: {
    // Drawn as text, so that no value is ever read as HTML.
    renderMode: "richText",
    confine: true,
    backgroundColor: colour("surface"),
    borderColor: colour("line"),
    textStyle: { color: colour("ink"), fontSize: 12 },
    ...option.tooltip,
  },
});

/**
 * In less than `leastWidth`, it scrolls.
 * @type {(description: string, size: { height: number, leastWidth?: number }, option: EChartsOption) => Html}
 */
export const chart = (description, { height, leastWidth = 0 }, option) => html`
  <div class="overflow-x-auto">
    <kylin-chart role="img" aria-label=${description} style="height: ${height}px; min-width: ${leastWidth}px"
      .option=${option}></kylin-chart>
  </div>`;
