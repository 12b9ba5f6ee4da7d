/** A preview on the screen: its headline, network and facts. Nothing here needs JupyterLab. */
import { at, element } from "../../src/draw/dom";
import { NetworkDrawing } from "../../src/draw/network";
import { above, taken } from "../../src/draw/scene";
import { exploreCode } from "./names";
import type { Preview } from "./preview";

export class Summary {
  readonly nodes: HTMLElement[];
  private readonly headline = element("h2", "");
  private readonly comparison = element("div", "bnvar-compared");
  private readonly threshold = element("input", "");
  private readonly readout = element("output", "");
  private readonly share = element("span", "bnvar-share");
  private readonly slider = element("label", "", "Threshold", this.threshold, this.readout);
  private readonly choice = element("select", "");
  private readonly chooser = element("label", "", "Show", this.choice);
  private readonly sentences = element("div", "bnvar-sentences");
  private readonly facts = element("dl", "");
  private readonly code = element("pre", "");
  private readonly drawing: NetworkDrawing;
  private preview?: Preview;

  constructor() {
    Object.assign(this.threshold, { type: "range", min: 0, max: 1, step: 0.01, value: 0.2 });
    this.threshold.oninput = this.choice.onchange = () => this.draw();
    const picture = element("div", "");
    this.drawing = new NetworkDrawing(picture);
    const advice = element("p", "", "To explore it, run this in a notebook beside it:");
    this.nodes = [
      this.comparison,
      this.headline,
      element("div", "bnvar-viewer-tools", this.chooser, this.slider, this.share),
      element("main", "", picture, element("aside", "", this.sentences, this.facts, advice, this.code)),
    ];
  }

  /** The threshold stays as it was set, and so does the ensemble if the file still has it. */
  show(preview: Preview, name: string): void {
    const [chosen, labels] = [this.choice.value, preview.ensembles.map(({ label }) => label)];
    this.preview = preview;
    this.choice.replaceChildren(...labels.map((label) => new Option(label, label, false, label === chosen)));
    this.chooser.hidden = labels.length < 2;
    const rows = (preview.table ?? []).map((cells, i) =>
      element("tr", "", ...cells.map((cell) => element(i ? "td" : "th", "", cell))),
    );
    const verdict = (preview.verdict ?? []).map((sentence) => element("p", "", sentence));
    this.comparison.replaceChildren(element("div", "", ...verdict), element("table", "", ...rows));
    this.comparison.hidden = !rows.length;
    this.code.textContent = exploreCode(name);
    this.draw();
  }

  dispose(): void {
    this.drawing.dispose();
  }

  private draw(): void {
    if (!this.preview) return;
    const shown = at(this.preview.ensembles, this.choice.selectedIndex);
    const threshold = this.threshold.valueAsNumber;
    const step = shown.steps?.[Math.round(100 * threshold)];
    const weighted = "width" in shown.edges; // these have no probability to set a threshold on
    this.slider.hidden = weighted;
    this.headline.textContent = shown.headline;
    this.readout.value = threshold.toFixed(2);
    this.share.textContent = step?.share ?? "";
    this.sentences.replaceChildren(...(shown.sentences ?? []).map((text) => element("p", "", text)));
    this.facts.replaceChildren(
      ...shown.summary.flatMap(([key, value]) => [element("dt", "", key), element("dd", "", value)]),
    );
    this.drawing.show({
      layout: this.preview.layout,
      edges: weighted ? shown.edges : taken(shown.edges, above(shown.edges, threshold).reverse()), // weakest first
      legend: step?.legend ?? shown.legend ?? [],
      marks: shown.marks ?? [],
    });
  }
}
