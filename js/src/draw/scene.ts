/** A network to draw, and the geometry and words of its edges. */
import { at, fixed } from "./dom";

/** Centre x, centre y, width, height. */
export type Box = [number, number, number, number];

export interface Layout {
  lines: string[][];
  boxes: Box[];
}

/** In the order of `Kind` in bnvar/_layout.py. */
export const KINDS = [
  "probable",
  "false",
  "missed",
  "absent",
  "more",
  "fewer",
  "positive",
  "negative",
  "unsigned",
  "untrusted",
  "stand-in",
] as const;

const VERDICTS: Partial<Record<(typeof KINDS)[number], string>> = {
  false: "Not in the true graph",
  missed: "In the true graph, but missed",
  untrusted: "Not trusted",
  "stand-in": "It or a stand-in is well supported",
};

type Column = ArrayLike<number>;

export interface Edges {
  source: Column;
  target: Column;
  value: Column;
  lower?: Column;
  upper?: Column;
  direction?: Column;
  arrow: Column;
  /** Only edges that are drawn by their weight, or by a difference of weights, have it. */
  width?: Column;
  /** The p-value of a difference of weights. */
  adjusted?: Column;
  bend?: Column;
  kind?: Column;
  picked?: Column;
  /** Of an assessment: the least estimated false discovery rate at which the edge is trusted. */
  q?: Column;
  /** Of an assessment, as in bnvar/_graphs.py. It is 0 unless the edge is trusted. */
  marks?: Column;
  separated?: Column;
  /** Of edges whose `value` is a probability: the weight, if it has one, and its confidence interval. */
  weight?: ArrayLike<number | null>;
  weightLower?: Column;
  weightUpper?: Column;
  /** Whether it is an edge of the result's own network. */
  reported?: Column;
  /** Whether it is in the true graph, and so is missed below the threshold. */
  real?: Column;
  /** What the matrix knows it by. */
  key?: Column;
}

export interface Scene {
  layout: Layout;
  edges: Edges;
  legend: [kind: number, label: string][];
  /** What the marks mean. */
  marks?: string[];
  /** For each node, the place of its group among the names, or −1. */
  groups?: { names: string[]; of: number[] };
  /** For each node, its predictability, if it is to be drawn. */
  rings?: (number | null)[];
}

/** These edges, in this order. */
export function taken(edges: Edges, kept: number[]): Edges {
  const columns = Object.entries(edges).map(([name, column]) => [name, kept.map((i) => column[i])]);
  return Object.fromEntries(columns) as Edges;
}

/** The numbers of the edges above the threshold, or in every replicate. */
export function above(edges: Edges, threshold: number): number[] {
  return Array.from(edges.value).flatMap((p, i) => (p > threshold || p === 1 ? [i] : []));
}

export function kindOf(edges: Edges, i: number): (typeof KINDS)[number] {
  return at(KINDS, edges.kind?.[i] ?? 0);
}

const ENDS = ["tail", "tail", "arrowhead", "circle"] as const;
export type End = (typeof ENDS)[number];

/** At the source and at the target. */
export function endsOf(edges: Edges, i: number): [End, End] {
  const marks = edges.marks?.[i];
  if (marks) return [at(ENDS, marks >> 2), at(ENDS, marks & 3)];
  const arrow = at(edges.arrow, i);
  return [arrow < 0 ? "arrowhead" : "tail", arrow > 0 ? "arrowhead" : "tail"];
}

/** Whether the values are differences of probabilities. */
export function compares(scene: Scene): boolean {
  return scene.legend.some(([kind]) => KINDS[kind] === "more");
}

/** Mixed by the browser, so that it follows the theme. */
export function probabilityColour(p: number): string {
  const stop = Math.min(Math.floor(p * 4), 3);
  const share = Math.round((p * 4 - stop) * 100);
  return `color-mix(in srgb, var(--bnvar-probability-${stop + 1}) ${share}%, var(--bnvar-probability-${stop}))`;
}

type Point = [number, number];

function heading(start: number[], end: number[]): Point {
  const [dx, dy] = [at(end, 0) - at(start, 0), at(end, 1) - at(start, 1)];
  return dx || dy ? [dx / Math.hypot(dx, dy), dy / Math.hypot(dx, dy)] : [1, 0];
}

/** The point this far to the right of the middle between two boxes. */
export function beside(from: Box, to: Box, distance: number): Point {
  const [ux, uy] = heading(from, to);
  return [(from[0] + to[0]) / 2 - distance * uy, (from[1] + to[1]) / 2 + distance * ux];
}

const CIRCLE = 7;

/**
 * The line between the borders of two boxes, and the outlines of its arrowheads, of size `head`, and circles.
 * With a `bend` it is a curve, whose control point lies that far to the right of the middle.
 */
export function route(
  from: Box,
  to: Box,
  ends: [End, End],
  head: number,
  bend = 0,
): { line: string; arrowheads: string; circles: string } {
  const control = beside(from, to, bend);
  /** A point this far beyond the box's border, toward the control point. */
  const beyond = (box: Box, distance: number, sideways = 0) => {
    const [x, y] = heading(box, control);
    const reach = distance + Math.min((box[2] / 2 + 1) / Math.abs(x), (box[3] / 2 + 1) / Math.abs(y));
    return `${(box[0] + reach * x + sideways * y).toFixed(1)} ${(box[1] + reach * y - sideways * x).toFixed(1)}`;
  };
  const outlines = (end: End, outline: (box: Box) => string) =>
    [from, to].map((box, i) => (ends[i] === end ? outline(box) : "")).join("");
  const room = { tail: 0, arrowhead: 0.8 * head, circle: CIRCLE };
  const half = "A1 1 0 0 0 "; // a radius that is too small grows to fit
  const way = bend ? `Q${control.map((c) => c.toFixed(1)).join(" ")} ` : "L";
  return {
    line: `M${beyond(from, room[ends[0]])}${way}${beyond(to, room[ends[1]])}`,
    arrowheads: outlines(
      "arrowhead",
      (box) => `M${beyond(box, 0)}L${beyond(box, head, 0.42 * head)}L${beyond(box, head, -0.42 * head)}Z`,
    ),
    circles: outlines(
      "circle",
      (box) => `M${beyond(box, 0)}${half}${beyond(box, CIRCLE)}${half}${beyond(box, 0)}`,
    ),
  };
}

/** What a trusted edge's marks say of its two ends. */
function claim(edges: Edges, i: number, source: string, target: string): string[] {
  if (!edges.marks?.[i]) return [];
  const [first, second] = endsOf(edges, i);
  if (first === second)
    return [first === "arrowhead" ? "A hidden cause drives both" : "Neither is shown to come first"];
  const [from, to] = first === "arrowhead" ? [target, source] : [source, target];
  return [first === "tail" || second === "tail" ? `${from} causes ${to}` : `${to} does not cause ${from}`];
}

export function describe(scene: Scene, i: number): string[] {
  const { edges, layout } = scene;
  const name = (end: Column) => at(layout.lines, at(end, i)).join("");
  const [source, target] = [name(edges.source), name(edges.target)];
  const [value, lower, upper] = [edges.value, edges.lower, edges.upper].map(
    (column) => column && fixed(at(column, i), 3),
  );
  if (edges.adjusted) {
    return [
      `${source} – ${target}`,
      `Difference ${value}`,
      `Adjusted p = ${fixed(at(edges.adjusted, i), 3)}`,
    ];
  }
  const noun = kindOf(edges, i) === "unsigned" ? "Strength" : "Weight";
  if (edges.width && !edges.weight)
    return [`${source} – ${target}`, `${noun} ${value}`, ...claim(edges, i, source, target)];
  const [weight, low, high] = [edges.weight, edges.weightLower, edges.weightUpper].map((column) =>
    column?.[i] == null ? "" : fixed(column[i], 3),
  );
  const lines = [
    `${source} – ${target}`,
    ...(weight ? [`${noun} ${weight} (95% confidence interval ${low} to ${high})`] : []),
    `${compares(scene) ? "Difference" : "Probability"} ${value}`,
    `95% Monte Carlo interval ${lower} to ${upper}`,
  ];
  const share = edges.direction?.[i] ?? Number.NaN;
  if (share >= 0) {
    const [from, to] = share < 0.5 ? [target, source] : [source, target];
    const percent = Math.round(100 * Math.max(share, 1 - share));
    lines.push(percent === 50 ? "No preferred direction" : `${from} → ${to} in ${percent}% of those`);
  }
  const kind = kindOf(edges, i);
  if (edges.q)
    lines.push(`${kind === "probable" || weight ? "Trusted: " : ""}q = ${fixed(at(edges.q, i), 3)}`);
  lines.push(...claim(edges, i, source, target));
  if (edges.separated?.[i]) lines.push("Some other columns separate its ends");
  const verdict = kind === "untrusted" && !edges.q ? "Not in the network" : VERDICTS[kind];
  return verdict ? [...lines, verdict] : lines;
}
