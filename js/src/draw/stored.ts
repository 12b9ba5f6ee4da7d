/** Views as a notebook stores them, from bnvar/widgets/_stored.py. A stranger may have written the data. */
import { element } from "./dom";
import { Explorer, type View } from "./explorer";
import { type Matrix, MatrixDrawing } from "./matrix";

/** Views that shared a result. An edge has one `key` in all of them. */
interface Linked {
  heading?: string[];
  caption?: string[];
  networks?: View[];
  matrix?: Omit<Matrix, "picked"> & { keys: number[]; note: string };
  picked: number[];
}

export interface Stored {
  linked: Linked[];
  /** Whether the output's picture shows something that these do not. */
  pictured: boolean;
}

/** Returns its clean-up. */
export function showStored(host: HTMLElement, stored: Stored): () => void {
  host.classList.add("bnvar", "bnvar-stored", "tex2jax_ignore", "mathjax_ignore");
  const drawings = stored.linked.flatMap((linked) => show(host, linked));
  return () => {
    for (const drawing of drawings) drawing.dispose();
  };
}

function show(host: HTMLElement, { heading = [], caption = [], networks, matrix, picked }: Linked) {
  const [row, left, right] = [
    element("div", "bnvar-beside"),
    element("div", "bnvar-wide"),
    element("div", ""),
  ];
  const lines = (texts: string[], first: string) =>
    texts.map((text, i) => element("p", i ? "bnvar-note" : first, text));
  host.append(...lines(heading, "bnvar-headline"), row, ...lines(caption, "bnvar-note"));

  let keys: number[] = [];
  const pick = (chosen: number[], adding: boolean) => {
    keys = [...new Set([...(adding ? keys : []), ...chosen])];
    explorer?.mark(keys);
    const rows = matrix?.keys.flatMap((key, i) => (keys.includes(key) ? [i] : [])) ?? [];
    if (matrix) cells?.show({ ...matrix, picked: rows });
  };
  const explorer = networks && new Explorer(left, networks, "Threshold", pick);
  const pickRows = (rows: number[], adding: boolean) =>
    pick(
      rows.map((i) => matrix?.keys[i] ?? -1),
      adding,
    );
  const cells = matrix && new MatrixDrawing(right, pickRows);
  right.prepend(element("div", "bnvar-slider", "Blue edges come together; orange are rivals."));
  right.append(element("p", "bnvar-note", matrix?.note ?? ""));
  row.append(...(explorer ? [left] : []), ...(cells ? [right] : []));
  pick(picked, false);
  return [explorer, cells].flatMap((drawing) => drawing ?? []);
}
