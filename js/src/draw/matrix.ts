/** Σ, on a canvas with its labels as text. */
import { at, clamp, element, fixed } from "./dom";
import { ramp, Stage } from "./stage";

type Cells = ArrayLike<number>;

/** All but `names`, `picked` and `probability` hold a value for each cell, row by row. */
export interface Matrix {
  names: string[];
  picked: number[];
  scale: [title: string, low: number, high: number];
  probability: Cells;
  value: Cells;
  covariance: Cells;
  /** Arcs have none of these. */
  joint?: Cells;
  bound?: Cells;
  lowest?: Cells;
  highest?: Cells;
}

export type Colour = [number, number, number];
const STOPS = [0, 1, 2, 3, 4, 5, 6];
const FOOT = 18;
const LEGIBLE = 10;

/** `share` runs from −1 to 1 across the stops. */
export function shade(stops: Colour[], share: number): number[] {
  const position = ((clamp(share || 0, -1, 1) + 1) / 2) * (stops.length - 1);
  const i = Math.min(Math.floor(position), stops.length - 2);
  return at(stops, i).map((from, c) => Math.round(from + (at(at(stops, i + 1), c) - from) * (position - i)));
}

export function describeCell(matrix: Matrix, i: number, j: number): string[] {
  const cell = (values: Cells) => fixed(at(values, i * matrix.names.length + j), 4);
  const edge = (k: number) => `${matrix.names[k]}: p = ${fixed(at(matrix.probability, k), 3)}`;
  if (i === j) return [edge(i), `Variance ${cell(matrix.covariance)}`];
  const { joint, bound, lowest, highest, scale } = matrix;
  const values = [`Covariance ${cell(matrix.covariance)}`];
  if (scale[0] !== "Covariance") values.push(`${scale[0]} ${cell(matrix.value)}`);
  if (!(joint && bound && lowest && highest)) return [edge(i), edge(j), ...values];
  return [
    edge(i),
    edge(j),
    `Both: p = ${fixed(at(joint, i * matrix.names.length + j), 3)}`,
    ...values,
    `Cauchy–Schwarz ±${cell(bound)}`,
    `Fréchet ${cell(lowest)} to ${cell(highest)}`,
  ];
}

export class MatrixDrawing {
  private readonly stage: Stage;
  private readonly canvas = element("canvas", "bnvar-matrix");
  private readonly overlay = element("div", "bnvar-overlay");
  private readonly theme = new MutationObserver(() => this.draw());
  private matrix?: Matrix;
  /** The first row and column in sight, and how many of each. */
  private window = { row: 0, column: 0, span: Number.POSITIVE_INFINITY };
  private frame = { left: 0, size: 1, rise: 1, row: 0, column: 0, span: 1 };
  private cursor?: [number, number];

  constructor(host: HTMLElement, pick: (edges: number[], adding: boolean) => void) {
    this.stage = new Stage(host, "Covariance matrix of the edges", {
      zoom: (factor, x, y) => this.zoom(factor, x, y),
      grab: () => (dx, dy) => this.pan(-dy / this.frame.rise, -dx / this.frame.size),
      click: (_target, x, y, adding) => pick(this.cellAt(x, y) ?? [], adding),
      hover: (_target, x, y) => this.point(this.cellAt(x, y), x, y),
      step: (dx, dy) => this.step(dx, dy),
      choose: (adding) => pick(this.cursor ?? [], adding),
      clear: () => pick([], false),
      resize: () => this.draw(),
    });
    this.stage.area.prepend(this.canvas, this.overlay);
    this.theme.observe(document.body, { attributes: true });
  }

  show(matrix: Matrix): void {
    this.matrix = matrix;
    const [title, low, high] = matrix.scale;
    const stops = low < 0 ? STOPS : STOPS.slice(3);
    const name = title.replace("the Cauchy–Schwarz ", "");
    this.stage.legend.replaceChildren(
      ramp(name, "diverging", stops, String(low).replace("-", "−"), String(high)),
    );
    this.stage.say([], 0, 0);
    this.draw();
  }

  dispose(): void {
    this.theme.disconnect();
    this.stage.dispose();
  }

  private get count(): number {
    return this.matrix?.names.length ?? 0;
  }

  private draw(): void {
    const { matrix, stage, canvas, count } = this;
    canvas.hidden = !count;
    if (!count)
      this.overlay.replaceChildren(element("p", "bnvar-empty", "All networks are alike, so Σ = 0."));
    if (!matrix || !count || !stage.width) return;
    const span = Math.min(Math.round(this.window.span), count);
    const [row, column] = [this.window.row, this.window.column].map((first) =>
      clamp(Math.round(first), 0, count - span),
    ) as [number, number];
    const wanted = Math.min(28 + 6.4 * Math.max(...matrix.names.map((name) => name.length)), 260);
    const room = (margin: number) => Math.min(stage.width - margin - 2, stage.height - FOOT - 2, 60 * span);
    const narrow = room(Math.min(wanted, Math.max(0.5 * stage.width, stage.width - stage.height)));
    // In a narrow stage the cells are taller than wide, to leave the names room.
    const tall = (width: number) => Math.min(stage.height - FOOT - 2, 1.7 * width, 60 * span);
    const named = tall(narrow) / span >= LEGIBLE;
    const side = named ? narrow : room(30);
    const margin = named ? Math.min(wanted, stage.width - side - 2) : 30;
    const left = margin + (stage.width - margin - side - 2) / 2;
    this.frame = { left, size: side / span, rise: (named ? tall(side) : side) / span, row, column, span };
    Object.assign(canvas.style, {
      left: `${left}px`,
      width: `${side}px`,
      height: `${this.frame.rise * span}px`,
    });
    this.paint(matrix);
    this.label(matrix, named);
  }

  /** One pixel for each cell; the browser enlarges it without blurring. */
  private paint(matrix: Matrix): void {
    const { row, column, span } = this.frame;
    this.canvas.width = this.canvas.height = span;
    const [context, style] = [this.canvas.getContext("2d"), getComputedStyle(this.canvas)];
    if (!context) return;
    const stops = STOPS.map((i) => {
      context.fillStyle = style.getPropertyValue(`--bnvar-diverging-${i}`); // read back as #rrggbb
      return [1, 3, 5].map((c) => Number.parseInt(String(context.fillStyle).slice(c, c + 2), 16)) as Colour;
    });
    const image = context.createImageData(span, span);
    for (let i = 0; i < span; i++) {
      for (let j = 0; j < span; j++) {
        const value = at(matrix.value, (row + i) * this.count + column + j);
        image.data.set([...shade(stops, value / matrix.scale[2]), 255], 4 * (i * span + j));
      }
    }
    context.putImageData(image, 0, 0);
  }

  private label(matrix: Matrix, named: boolean): void {
    const { left, size, rise, row, column, span } = this.frame;
    const parts: HTMLElement[] = [];
    const put = (node: HTMLElement, ...box: number[]) => {
      for (const [i, side] of ["left", "top", "width", "height"].entries())
        node.style.setProperty(side, `${box[i]}px`);
      parts.push(node);
    };
    const every = [1, 2, 5, 10, 20, 50].find((step) => step * size >= (this.count < 100 ? 16 : 24)) ?? 100;
    for (let i = 0; i < span; i++) {
      if (named || (row + i + 1) % every === 0) {
        const picked = matrix.picked.includes(row + i) ? " bnvar-picked" : "";
        const name = element("span", "", named ? at(matrix.names, row + i) : "");
        const label = element("div", `bnvar-row${picked}`, name, element("i", "", String(row + i + 1)));
        label.style.fontSize = `${clamp(rise - 1, 9.5, this.stage.width < 450 ? 10.5 : 12)}px`;
        put(label, 0, (i + 0.5) * rise - 7, left - 3, 14);
      }
      if ((column + i + 1) % every === 0) {
        const number = element("div", "bnvar-column", String(column + i + 1));
        put(number, left + (i + 0.5) * size - 12, span * rise + 3, 24, 14);
      }
    }
    if (named) put(element("div", "bnvar-row bnvar-corner", "Edge number"), 0, span * rise + 3, left - 6, 14);
    const outline = (i: number, j: number, className: string) => {
      if (Math.min(i - row, j - column) < 0 || Math.max(i - row, j - column) >= span) return;
      put(element("div", className), left + (j - column) * size, (i - row) * rise, size, rise);
    };
    for (const i of matrix.picked) {
      for (const j of matrix.picked)
        if ((i !== j) === (matrix.picked.length === 2)) outline(i, j, "bnvar-cell bnvar-picked");
    }
    if (this.cursor) outline(...this.cursor, "bnvar-cell");
    this.overlay.replaceChildren(...parts);
  }

  /** A row's label stands for its cell on the diagonal. */
  private cellAt(x: number, y: number): [number, number] | undefined {
    const { left, size, rise, row, column, span } = this.frame;
    const [i, j] = [Math.floor(y / rise), Math.floor((x - left) / size)];
    if (!this.count || i < 0 || i >= span || j >= span) return undefined;
    return [row + i, j < 0 ? row + i : column + j];
  }

  private point(cell: [number, number] | undefined, x: number, y: number): void {
    const moved = String(cell) !== String(this.cursor);
    this.cursor = cell;
    if (moved) this.draw();
    this.stage.say(cell && this.matrix ? describeCell(this.matrix, ...cell) : [], x, y);
  }

  private step(dx: number, dy: number): void {
    if (!this.count) return;
    const { row, column, span } = this.frame;
    const [i, j] = this.cursor
      ? [clamp(this.cursor[0] + dy, 0, this.count - 1), clamp(this.cursor[1] + dx, 0, this.count - 1)]
      : [row, column];
    this.window = {
      row: clamp(row, i - span + 1, i),
      column: clamp(column, j - span + 1, j),
      span: this.window.span,
    };
    const { left, size, rise } = this.frame;
    this.point([i, j], left + (j - this.window.column + 0.5) * size, (i - this.window.row + 0.5) * rise);
  }

  private pan(rows: number, columns: number): void {
    const last = this.count - this.frame.span;
    this.window.row = clamp(this.window.row + rows, 0, last);
    this.window.column = clamp(this.window.column + columns, 0, last);
    this.draw();
  }

  private zoom(factor: number, x: number, y: number): void {
    const { left, size, rise, span } = this.frame;
    const next = Math.max(Math.min(this.window.span, this.count) / factor, 2);
    // The buttons zoom about the middle of the stage, and should stay on the diagonal.
    const down = x === this.stage.width / 2 ? 0.5 : clamp(y / rise / span, 0, 1);
    const across = x === this.stage.width / 2 ? 0.5 : clamp((x - left) / size / span, 0, 1);
    const gained = Math.min(this.window.span, this.count) - next;
    const { row, column } = this.window;
    this.window =
      next < this.count
        ? { row: row + down * gained, column: column + across * gained, span: next }
        : { row: 0, column: 0, span: Number.POSITIVE_INFINITY };
    this.draw();
  }
}
