/** A preview on the screen: its headline, network and facts. Nothing here needs JupyterLab. */
import { at, element } from "../../src/draw/dom";
import { NetworkDrawing } from "../../src/draw/network";
import { above, openingCode, type Preview } from "./preview";

export class Summary {
  readonly nodes: HTMLElement[];
  private readonly headline = element("h2", "");
  private readonly threshold = element("input", "");
  private readonly readout = element("output", "");
  private readonly choice = element("select", "");
  private readonly chooser = element("label", "", "Ensemble", this.choice);
  private readonly facts = element("dl", "");
  private readonly code = element("pre", "");
  private readonly drawing: NetworkDrawing;
  private preview?: Preview;

  constructor() {
    Object.assign(this.threshold, { type: "range", min: 0, max: 1, step: 0.01, value: 0.2 });
    this.threshold.oninput = this.choice.onchange = () => this.draw();
    const picture = element("div", "");
    this.drawing = new NetworkDrawing(picture);
    const slider = element("label", "", "Threshold", this.threshold, this.readout);
    const advice = element("p", "", "To explore it, run this in a notebook beside it:");
    this.nodes = [
      this.headline,
      element("div", "bnvar-viewer-tools", this.chooser, slider),
      element("main", "", picture, element("aside", "", this.facts, advice, this.code)),
    ];
  }

  /** The threshold stays as it was set, and so does the ensemble if the file still has it. */
  show(preview: Preview, name: string): void {
    const [chosen, labels] = [this.choice.value, preview.ensembles.map(({ label }) => label)];
    this.preview = preview;
    this.choice.replaceChildren(...labels.map((label) => new Option(label, label, false, label === chosen)));
    this.chooser.hidden = labels.length < 2;
    this.code.textContent = openingCode(name);
    this.draw();
  }

  dispose(): void {
    this.drawing.dispose();
  }

  private draw(): void {
    if (!this.preview) return;
    const shown = at(this.preview.ensembles, this.choice.selectedIndex);
    const threshold = this.threshold.valueAsNumber;
    this.headline.textContent = shown.headline;
    this.readout.value = threshold.toFixed(2);
    this.facts.replaceChildren(
      ...shown.summary.flatMap(([key, value]) => [element("dt", "", key), element("dd", "", value)]),
    );
    this.drawing.show({ layout: this.preview.layout, edges: above(shown.edges, threshold), legend: [] });
  }
}
