/**
 * For bnvar/widgets/_snapshot.py: JupyterLab and Notebook save a view as its picture.
 *
 * A saved output that names a widget shows "model not found" once the kernel is gone, whatever else it holds. So the
 * name moves to the output's metadata as the notebook is written, and back if the widget is alive when it is read.
 */
import { backing, type Context, outlastSlowStart } from "./model";

const WIDGET = "application/vnd.jupyter.widget-view+json";
const SAVED = Symbol.for("bnvar.saved");

type Bundle = Record<string, unknown>;
type Reference = { model_id: string };
type Output = { data?: Bundle & { [WIDGET]?: Reference }; metadata?: { bnvar?: Reference } };
type Traits = { picture: Bundle | null; stale: boolean; shown_id: string; own_id: string };

/** The little that is used of JupyterLab's notebook model, and of the widget manager that leads to it. */
export interface Notebook {
  dirty: boolean;
  cells: Iterable<{ outputs?: { toJSON(): Output[]; set(index: number, output: Output): void } }>;
  toJSON(): { cells: { outputs?: Output[] }[] };
  [SAVED]?: Map<string, Saved>;
}
interface Manager {
  context?: { model: Notebook; save(): Promise<void>; saveState: Signal };
}
type Signal = Record<"connect" | "disconnect", (slot: (sender: unknown, state: string) => void) => void>;
type Saved = { data: Bundle; closed?: boolean };

/** What to save for each of our widgets, by its id. The first call for a notebook makes it use this. */
export function savedBy(notebook: Notebook): Map<string, Saved> {
  if (notebook[SAVED]) return notebook[SAVED];
  const [saved, plain] = [new Map<string, Saved>(), notebook.toJSON.bind(notebook)];
  notebook[SAVED] = saved;
  notebook.toJSON = () => {
    const [json, unseen] = [plain(), new Set(saved.keys())];
    const freeze = (output: Output): Output => {
      const { [WIDGET]: reference, ...rest } = output.data ?? {};
      const own = reference && saved.get(reference.model_id);
      if (!own) return output;
      unseen.delete(reference.model_id);
      return {
        ...output,
        data: { ...rest, ...own.data },
        metadata: { ...output.metadata, bnvar: reference },
      };
    };
    const cells = json.cells.map((cell) =>
      cell.outputs ? { ...cell, outputs: cell.outputs.map(freeze) } : cell,
    );
    for (const id of unseen) if (saved.get(id)?.closed) saved.delete(id);
    return { ...json, cells };
  };
  return saved;
}

/** Turn the saved pictures of these widgets back into the widgets, as after a reload of the page. */
export function revive(notebook: Notebook, ids: readonly string[]): void {
  const { dirty } = notebook;
  for (const { outputs } of notebook.cells)
    outputs?.toJSON().forEach((output, i) => {
      const reference = output.metadata?.bnvar;
      if (reference && ids.includes(reference.model_id))
        outputs.set(i, { ...output, data: { ...output.data, [WIDGET]: reference }, metadata: {} });
    });
  notebook.dirty = dirty;
}

export default {
  initialize({ model }: Context<Traits>): (() => void) | undefined {
    outlastSlowStart({ model });
    const manager = (model as unknown as { widget_manager?: Manager }).widget_manager;
    const context = manager?.context;
    if (!context?.model.cells) return;
    const [notebook, ids] = [context.model, [model.get("shown_id"), model.get("own_id")] as const];
    const [view, picture]: [Saved, Saved] = [{ data: {} }, { data: model.get("picture") ?? {} }];
    savedBy(notebook).set(ids[0], view).set(ids[1], picture);
    backing(model)?.then(({ comm_live }) => comm_live && revive(notebook, ids));

    // A save that comes before the picture, or even before this script, is made again; but never two at once.
    let [tooSoon, underWay] = [model.get("stale") && !notebook.dirty, false];
    const saveAgain = () => tooSoon && !underWay && !model.get("stale") && context.save();
    const saving = (_: unknown, state: string) => {
      underWay = state === "started";
      if (underWay) tooSoon = model.get("stale");
      else if (state === "completed") setTimeout(saveAgain);
    };
    context.saveState.connect(saving);
    model.on("change:picture", () => {
      picture.data = model.get("picture") ?? {};
      notebook.dirty = true;
    });
    model.on("change:stale", () => setTimeout(saveAgain));
    return () => {
      context.saveState.disconnect(saving);
      view.closed = picture.closed = true;
    };
  },
  render({ el }: Context<Traits>): void {
    el.style.display = "none";
  },
};
