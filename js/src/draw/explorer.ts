/** Networks in one layout, with a slider for the threshold. It needs nothing but its data. */
import { at, element } from "./dom";
import { NetworkDrawing } from "./network";
import { type Edges, KINDS, type Scene, taken } from "./scene";

export interface View extends Scene {
  label: string;
  note: string;
  /** Where the slider starts. Edges that have no probability have no slider. */
  threshold?: number;
  /** Of an assessment: the estimated share of false edges at each hundredth of the threshold. */
  shares?: string[];
  /** Whether the legend is to say how many edges of each kind are drawn. */
  counted?: boolean;
}

const MISSED = KINDS.indexOf("missed");

export class Explorer {
  private readonly choice: HTMLSelectElement;
  private readonly threshold = element("input", "");
  private readonly slider: HTMLElement;
  private readonly reset = element("button", "", "Back to the reported network");
  private readonly status = element("output", "");
  private readonly note = element("p", "bnvar-note");
  private readonly drawing: NetworkDrawing;
  private moved = false;
  private picked: number[] = [];

  /** `pick` hears the `key` of an edge that is picked, or none. */
  constructor(
    host: HTMLElement,
    private readonly views: View[],
    label: string,
    pick?: (keys: number[], adding: boolean) => void,
  ) {
    const { threshold, reset } = this;
    Object.assign(threshold, { type: "range", min: 0, max: 1, step: 0.01 });
    this.choice = element("select", "", ...views.map((view) => new Option(view.label)));
    this.slider = element("label", "", label, threshold);
    const [chooser, picture] = [element("label", "", "Show", this.choice), element("div", "")];
    chooser.hidden = views.length < 2;
    host.append(element("div", "bnvar-slider", chooser, this.slider, this.status, reset), picture, this.note);
    this.drawing = new NetworkDrawing(picture, { pick: (ends, adding) => pick?.(this.keysOf(ends), adding) });
    const move = (to: boolean) => () => {
      this.moved = to;
      this.draw();
    };
    [threshold.oninput, reset.onclick, this.choice.onchange] = [move(true), move(false), () => this.draw()];
    this.draw();
  }

  mark(keys: number[]): void {
    this.picked = keys;
    this.draw();
  }

  dispose(): void {
    this.drawing.dispose();
  }

  private get view(): View {
    return at(this.views, this.choice.selectedIndex);
  }

  private keysOf([source, target]: number[]): number[] {
    const { edges } = this.view;
    return Array.from(edges.key ?? []).filter(
      (_, i) => edges.source[i] === source && edges.target[i] === target,
    );
  }

  private draw(): void {
    const { view, threshold } = this;
    const { edges } = view;
    if (!this.moved) threshold.valueAsNumber = view.threshold ?? 0;
    const level = threshold.valueAsNumber;
    const sliding = view.threshold !== undefined && (this.moved || !edges.reported);
    const present = Array.from(edges.value, (p, i) =>
      sliding ? p > level || p === 1 : edges.reported?.[i] !== 0,
    );
    const picked = present.map((_, i) => Number(this.picked.includes(edges.key?.[i] ?? -1)));
    const kind = present.map((here, i) => (!here && edges.real?.[i] ? MISSED : (edges.kind?.[i] ?? 0)));
    const kept = present.flatMap((here, i) => (here || picked[i] || edges.real?.[i] ? [i] : []));
    const ifPresent = (column: Edges["arrow"]) => present.map((here, i) => (here ? at(column, i) : 0));
    const marks = edges.marks && { marks: ifPresent(edges.marks) };
    const shown = taken({ ...edges, ...marks, arrow: ifPresent(edges.arrow), kind, picked }, kept);
    const counted = view.legend.flatMap(([own, words]): Scene["legend"] => {
      const count = kind.filter((one, i) => one === own && (present[i] || own === MISSED)).length;
      return count ? [[own, `${words} (${count})`]] : [];
    });
    this.drawing.show({ ...view, edges: shown, legend: view.counted ? counted : view.legend });

    const [count, share] = [present.filter(Boolean).length, view.shares?.[Math.round(100 * level)]];
    const rule = sliding ? ` above ${level.toFixed(2)}${share ? `, ${share}` : ""}` : "";
    this.status.value = view.counted && !sliding ? "" : `${count} edge${count === 1 ? "" : "s"}${rule}`;
    this.slider.hidden = view.threshold === undefined;
    this.reset.hidden = !(this.moved && edges.reported);
    this.note.textContent = view.note;
  }
}
