import { expect, test, vi } from "vitest";
import { NetworkDrawing } from "../src/draw/network";
import { describe, route } from "../src/draw/scene";
import { all, find, press, stroke } from "./page";

const MARKUP = "<img src=x onerror=alert(1)>";
const scene = {
  layout: {
    lines: [["rain"], [MARKUP], ["wet ", "grass"]],
    boxes: [
      [0, 0, 40, 20],
      [200, 0, 40, 20],
      [0, 100, 40, 20],
    ],
  },
  edges: {
    source: [0, 0],
    target: [1, 2],
    value: [0.25, 1],
    lower: [0.2, 0.98],
    upper: [0.31, 1],
    direction: [0.5, 0.1],
    arrow: [0, -1],
  },
  legend: [],
};

function drawn() {
  const events = { pick: vi.fn(), move: vi.fn() };
  const drawing = new NetworkDrawing(document.body.appendChild(document.createElement("div")), events);
  drawing.show(scene);
  return { drawing, ...events };
}

const view = () =>
  find(".bnvar-network > g")
    .getAttribute("transform")
    .match(/[-\d.]+/g)
    .map(Number);

test("an edge runs from border to border, and stops short of its arrowhead", () => {
  const [from, to] = scene.layout.boxes;
  expect(route(from, to, ["tail", "tail"], 10)).toEqual({
    line: "M21.0 0.0L179.0 0.0",
    arrowheads: "",
    circles: "",
  });
  expect(route(from, to, ["circle", "arrowhead"], 10)).toEqual({
    line: "M28.0 0.0L171.0 0.0",
    arrowheads: "M179.0 0.0L169.0 4.2L169.0 -4.2Z",
    circles: "M21.0 0.0A1 1 0 0 0 28.0 0.0A1 1 0 0 0 21.0 0.0",
  });
  expect(route(from, to, ["tail", "tail"], 0, 100).line).toBe("M11.0 11.0Q100.0 100.0 189.0 11.0");
  expect(route(from, from, ["tail", "arrowhead"], 10).line).not.toContain("NaN");
});

test.each([
  [6, /^rain causes /],
  [14, /does not cause/],
  [10, /A hidden cause drives both/],
  [15, /Neither is shown to come first/],
])("the marks %i are put in words", (marks, words) => {
  const said = (code: number) => describe({ ...scene, edges: { ...scene.edges, marks: [code] } }, 0).at(-1);
  expect(said(marks)).toMatch(words);
  const mirrored = ((marks & 3) << 2) | (marks >> 2);
  expect(said(mirrored) === said(marks)).toBe(mirrored === marks);
});

test("an edge is described by its numbers and its commoner direction", () => {
  expect(describe(scene, 1)).toEqual([
    "rain – wet grass",
    "Probability 1.000",
    "95% Monte Carlo interval 0.980 to 1.000",
    "wet grass → rain in 90% of those",
  ]);
  expect(describe(scene, 0).at(-1)).toBe("No preferred direction");
});

test("width follows probability, and only a clear direction has an arrowhead", () => {
  drawn();
  const [weak, strong] = all(".bnvar-line").map((line) => Number(line.getAttribute("stroke-width")));
  expect(strong).toBeGreaterThan(2 * weak);
  expect(
    all(".bnvar-edge").map((edge) => edge.querySelector(".bnvar-head")?.getAttribute("d").split("L")[0]),
  ).toEqual([undefined, "M0.0 11.0"]);
});

test("labels are text, also in the tooltip", () => {
  drawn();
  press("ArrowRight", "ArrowRight");
  expect(find(".bnvar-tip").textContent).toContain(MARKUP);
  expect(all(".bnvar-node")[1].textContent).toBe(MARKUP);
  expect(find("img")).toBeNull();
});

test("the keyboard and the pointer pick and clear", () => {
  const { pick } = drawn();
  press("ArrowRight", "Enter", "Escape");
  stroke(find(".bnvar-halo"), [5, 5]);
  expect(pick.mock.calls.map(([edge]) => edge)).toEqual([[0, 2], [], [0, 1]]);
});

test("a dragged node follows the pointer, and new probabilities move neither it nor the view", () => {
  const { drawing, move, pick } = drawn();
  press("+");
  const before = view();
  stroke(find(".bnvar-node rect"), [0, 0], [before[2] * 20, 0]);
  expect(move).toHaveBeenCalledWith(0, 20, 0);
  expect(pick).not.toHaveBeenCalled();
  drawing.show({ ...scene, edges: { ...scene.edges, value: [0.5, 0.5] } });
  expect(find(".bnvar-node").getAttribute("transform")).toBe("translate(20 0)");
  expect(view()).toEqual(before);
});

test("an edge that bends past the border brings the view with it", () => {
  const { drawing } = drawn();
  drawing.show({ ...scene, edges: { ...scene.edges, bend: [-250, 0] } });
  const [, y, scale] = view();
  const [, start, , control] = find(".bnvar-line")
    .getAttribute("d")
    .match(/[-\d.]+/g)
    .map(Number);
  expect(y + (scale * (start + control)) / 2).toBeGreaterThan(0);
});

test("the picture is centred, and Fit undoes a pan", () => {
  drawn();
  const [x, y, scale] = view();
  expect([x + 100 * scale, y + 50 * scale]).toEqual([300, 200]);
  stroke(find("svg"), [0, 0], [30, 10]);
  expect(view()).toEqual([x + 30, y + 10, scale]);
  press("0");
  expect(view()).toEqual([x, y, scale]);
});
