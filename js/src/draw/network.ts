/** The network, as SVG. */
import { at, clamp, element, shape } from "./dom";
import {
  type Box,
  beside,
  compares,
  describe,
  endsOf,
  KINDS,
  kindOf,
  probabilityColour,
  route,
  type Scene,
} from "./scene";
import { ramp, Stage } from "./stage";

export interface NetworkEvents {
  /** Two node numbers, or none to clear. */
  pick?(edge: number[], adding: boolean): void;
  move?(node: number, x: number, y: number): void;
}

const LINE = 13;
const MARGIN = 6;

export class NetworkDrawing {
  private readonly stage: Stage;
  private readonly edgeLayer = shape("g", {});
  private readonly nodeLayer = shape("g", {});
  private readonly world = shape("g", {}, this.edgeLayer, this.nodeLayer);
  private scene?: Scene;
  private boxes: Box[] = [];
  private placedFrom = "";
  private view = { x: 0, y: 0, scale: 1, fitted: true };
  private cursor = -1;
  private dragged = -1;
  /** The nodes that the user has put somewhere, until a scene has them there too. */
  private readonly held = new Set<number>();

  constructor(host: HTMLElement, events: NetworkEvents = {}) {
    const pick = (i: number, adding: boolean) => {
      const edges = this.scene?.edges;
      events.pick?.(edges && i >= 0 ? [at(edges.source, i), at(edges.target, i)] : [], adding);
    };
    this.stage = new Stage(host, "Network", {
      zoom: (factor, x, y) => this.zoom(factor, x, y),
      grab: (target) => this.grab(target),
      drop: () => {
        const box = this.boxes[this.dragged];
        if (box) events.move?.(this.dragged, box[0], box[1]);
        this.dragged = -1;
      },
      click: (target, _x, _y, adding) =>
        numberOf(target, "node") < 0 && pick(numberOf(target, "edge"), adding),
      hover: (target, x, y) => this.point(numberOf(target, "edge"), x, y),
      step: (dx, dy) => this.step(dx + dy),
      choose: (adding) => pick(this.cursor, adding),
      clear: () => pick(-1, false),
      resize: () => this.view.fitted && this.fit(),
    });
    this.stage.area.prepend(shape("svg", { class: "bnvar-network" }, this.world));
  }

  show(scene: Scene): void {
    const placedFrom = JSON.stringify(scene.layout);
    if (String(scene.layout.lines) !== String(this.scene?.layout.lines)) this.held.clear();
    this.scene = scene;
    if (placedFrom !== this.placedFrom) {
      const dragging = this.held.size > 0;
      this.placedFrom = placedFrom;
      this.boxes = scene.layout.boxes.map((box, i) => (this.held.has(i) ? at(this.boxes, i) : [...box]));
      this.drawNodes(scene.layout.lines);
      if (!dragging) this.fit();
    } else if (this.view.fitted && this.bulges().some((box) => !this.inSight(box))) this.fit();
    for (const i of this.held) {
      const [[x, y], [ownX, ownY]] = [at(scene.layout.boxes, i), at(this.boxes, i)];
      if (i !== this.dragged && Math.hypot(x - ownX, y - ownY) < 0.2) this.held.delete(i);
    }
    this.drawEdges();
    this.stage.say([], 0, 0);
    const keys = scene.legend.map(([kind, label]) =>
      element("span", "bnvar-key", element("span", `bnvar-stroke bnvar-${KINDS[kind]}`), label),
    );
    const weighted = Boolean(scene.edges.width);
    this.colourNodes(scene.groups?.of ?? []);
    this.drawRings(scene.rings ?? []);
    for (const [i, name] of (scene.groups?.names ?? []).entries()) {
      const swatch = element("span", "bnvar-group-key");
      swatch.style.setProperty("--bnvar-group", `var(--bnvar-series-${i})`);
      keys.push(element("span", "bnvar-key", swatch, name));
    }
    if (!compares(scene) && !weighted)
      keys.unshift(ramp("Probability", "probability", [0, 1, 2, 3, 4], "0", "1"));
    if (!scene.legend.length && !weighted) keys.push(element("span", "bnvar-key", "→ 75% agree"));
    keys.push(...(scene.marks ?? []).map((words) => element("span", "bnvar-key", words)));
    this.stage.legend.replaceChildren(...keys);
  }

  dispose(): void {
    this.stage.dispose();
  }

  private drawNodes(labels: string[][]): void {
    const nodes = this.boxes.map(([x, y, width, height], i) => {
      const lines = at(labels, i);
      const spans = lines.map((line, j) =>
        shape("tspan", { x: 0, y: (j - (lines.length - 1) / 2) * LINE + 4 }, line),
      );
      return shape(
        "g",
        { class: "bnvar-node", "data-node": i, transform: `translate(${x} ${y})` },
        shape("rect", { x: -width / 2, y: -height / 2, width, height, rx: 6 }),
        shape("text", {}, ...spans),
      );
    });
    this.nodeLayer.replaceChildren(...nodes);
  }

  private colourNodes(groups: number[]): void {
    for (const [i, node] of [...this.nodeLayer.children].entries()) {
      const group = Number(groups[i] ?? -1);
      node.classList.toggle("bnvar-grouped", group >= 0);
      node.setAttribute("style", group < 0 ? "" : `--bnvar-group: var(--bnvar-series-${group})`);
    }
  }

  /** Along each node's border, clockwise from the top. */
  private drawRings(shares: (number | null)[]): void {
    for (const old of this.nodeLayer.querySelectorAll(".bnvar-ring")) old.remove();
    for (const [i, share] of shares.entries()) {
      if (share === null) continue;
      const [, , width, height] = at(this.boxes, i);
      const [x, y, corner] = [width / 2, height / 2, "a6 6 0 0 1"];
      const d = `M0 ${-y}H${x - 6}${corner} 6 6V${y - 6}${corner} -6 6H${6 - x}${corner} -6 -6V${6 - y}${corner} 6 -6Z`;
      const filled = shape("path", { d, pathLength: 1, "stroke-dasharray": `${share} 1` });
      this.nodeLayer.children[i]?.append(shape("g", { class: "bnvar-ring" }, shape("path", { d }), filled));
    }
  }

  private drawEdges(): void {
    if (!this.scene) return;
    const { edges } = this.scene;
    const total = Array.from(edges.value).reduce((sum, value) => sum + Math.abs(value), 0);
    const thinning = clamp((1.5 * this.boxes.length) / Math.max(total, 1), 0.3, 1); // in a dense network
    const drawn = Array.from(edges.source, (source, i) => {
      const [kind, value] = [kindOf(edges, i), Math.abs(at(edges.value, i))];
      const usual = ["missed", "absent", "untrusted"].includes(kind) ? 1.3 : 0.9 + 2.3 * thinning * value;
      const width = edges.width?.[i] ?? usual;
      const [from, to] = [at(this.boxes, source), at(this.boxes, at(edges.target, i))];
      const paths = route(from, to, endsOf(edges, i), 5 + 1.3 * width, edges.bend?.[i]);
      const edge = shape(
        "g",
        { class: `bnvar-edge bnvar-${kind}${edges.picked?.[i] ? " bnvar-picked" : ""}`, "data-edge": i },
        shape("path", { class: "bnvar-halo", d: paths.line, "stroke-width": width + 7 }),
        shape("path", { class: "bnvar-line", d: paths.line, "stroke-width": width.toFixed(2) }),
      );
      if (paths.arrowheads) edge.append(shape("path", { class: "bnvar-head", d: paths.arrowheads }));
      if (paths.circles) edge.append(shape("path", { class: "bnvar-circle", d: paths.circles }));
      if (kind === "probable") edge.setAttribute("style", `color: ${probabilityColour(value)}`);
      edge.setAttribute(
        "aria-label",
        describe(this.scene as Scene, i)
          .slice(0, 2)
          .join(": "),
      );
      return edge;
    });
    this.edgeLayer.replaceChildren(...drawn);
  }

  /** Where each curved edge strays farthest. Its ends lie on borders, so that is past half its bend. */
  private bulges(): Box[] {
    const edges = this.scene?.edges;
    if (!edges?.bend) return [];
    return Array.from(edges.bend).flatMap((bend, i): Box[] => {
      const [from, to] = [at(this.boxes, at(edges.source, i)), at(this.boxes, at(edges.target, i))];
      return bend ? [[...beside(from, to, 0.6 * bend), MARGIN, MARGIN]] : [];
    });
  }

  private inSight(box: Box): boolean {
    const { x, y, scale } = this.view;
    const [across, down] = [x + scale * box[0], y + scale * box[1]];
    return across > 0 && across < this.stage.width && down > 0 && down < this.stage.height;
  }

  private fit(): void {
    const [boxes, stage] = [[...this.boxes, ...this.bulges()], this.stage];
    if (!boxes.length || !stage.width) return;
    const reach = (axis: 0 | 1, side: number) =>
      side * Math.max(...boxes.map((box) => side * box[axis] + at(box, axis + 2) / 2 + MARGIN));
    const [left, right, top, bottom] = [reach(0, -1), reach(0, 1), reach(1, -1), reach(1, 1)];
    const scale = Math.min(stage.width / (right - left), stage.height / (bottom - top), 1.7);
    const [x, y] = [(stage.width - scale * (left + right)) / 2, (stage.height - scale * (top + bottom)) / 2];
    this.look({ x, y, scale, fitted: true });
  }

  private look(view: NetworkDrawing["view"]): void {
    this.view = view;
    this.world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
  }

  private zoom(factor: number, aboutX: number, aboutY: number): void {
    const { x, y, scale } = this.view;
    const by = clamp(scale * factor, 0.05, 6) / scale;
    if (!factor) this.fit();
    else
      this.look({
        x: aboutX + (x - aboutX) * by,
        y: aboutY + (y - aboutY) * by,
        scale: scale * by,
        fitted: false,
      });
  }

  private grab(target: Element): (dx: number, dy: number) => void {
    const node = numberOf(target, "node");
    this.dragged = node;
    if (node >= 0) this.held.add(node);
    return (dx, dy) => {
      const [box, { x, y, scale }] = [this.boxes[node], this.view];
      if (!box) return this.look({ x: x + dx, y: y + dy, scale, fitted: false });
      box[0] += dx / scale;
      box[1] += dy / scale;
      this.nodeLayer.children[node]?.setAttribute("transform", `translate(${box[0]} ${box[1]})`);
      this.drawEdges();
    };
  }

  private point(i: number, x: number, y: number): void {
    this.edgeLayer.querySelector(".bnvar-pointed")?.classList.remove("bnvar-pointed");
    this.edgeLayer.children[i]?.classList.add("bnvar-pointed");
    this.cursor = i;
    this.stage.say(this.scene && i >= 0 ? describe(this.scene, i) : [], x, y);
  }

  /** From the strongest edge, which is drawn last, to the weakest. */
  private step(by: number): void {
    const edges = this.scene?.edges;
    if (!edges?.source.length) return;
    const total = edges.source.length;
    const i = this.cursor < 0 ? total - 1 : (this.cursor - by + total) % total;
    const [a, b] = [at(this.boxes, at(edges.source, i)), at(this.boxes, at(edges.target, i))];
    const { x, y, scale } = this.view;
    this.point(i, x + (scale * (a[0] + b[0])) / 2, y + (scale * (a[1] + b[1])) / 2);
  }
}

function numberOf(target: Element, what: "node" | "edge"): number {
  return Number(target.closest(`[data-${what}]`)?.getAttribute(`data-${what}`) ?? -1);
}
