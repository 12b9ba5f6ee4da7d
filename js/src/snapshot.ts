/**
 * For bnvar/widgets/_snapshot.py: JupyterLab and Notebook save a view as its picture.
 *
 * A saved output that names a widget shows "model not found" once the kernel is gone, whatever else it holds. So the
 * name moves to the output's metadata as the notebook is written or the kernel ends, and back if the widget is alive
 * when the notebook is read.
 */
import { backing, type Context, outlastSlowStart } from "./model";

const WIDGET = "application/vnd.jupyter.widget-view+json";
const SCRIPT = "application/javascript";
const SAVED = Symbol.for("bnvar.saved");
const PATIENCE = 8000; // milliseconds for which a save waits for its pictures. Later ones are saved when they come
const ENDED = ["restarting", "autorestarting", "terminating", "dead"];

type Bundle = Record<string, unknown>;
type Reference = { model_id: string };
type Output = { data?: Bundle & { [WIDGET]?: Reference }; metadata?: { bnvar?: Reference } };
type Traits = { picture: Bundle | null; stale: boolean; answered: number; shown_id: string; own_id: string };
type Signal<Value> = Record<
  "connect" | "disconnect",
  (slot: (sender: unknown, value: Value) => void) => void
>;

/** The little that is used of JupyterLab's notebook, and of its model. */
export interface Document {
  model: Notebook;
  isDisposed: boolean;
  save(): Promise<void>;
  saveState: Signal<string>;
  sessionContext: { statusChanged: Signal<string>; kernelChanged: Signal<unknown> };
}
export interface Notebook {
  dirty: boolean;
  cells: Iterable<{ outputs?: { toJSON(): Output[]; set(index: number, output: Output): void } }>;
  toJSON(): { cells: { outputs?: Output[] }[] };
  [SAVED]?: Map<string, Saved>;
}
interface Saved {
  data: Bundle | null;
  closed?: boolean;
  /** Waits until `data` shows all that the user has done, and says whether it had to. */
  refresh?: (() => Promise<boolean>) | undefined;
}

/** What to save for each of our widgets, by its id. The first call for a notebook makes it use this. */
export function savedBy(document: Document): Map<string, Saved> {
  const notebook = document.model;
  if (notebook[SAVED]) return notebook[SAVED];
  const saved = new Map<string, Saved>();
  const [plainJSON, plainSave] = [notebook.toJSON.bind(notebook), document.save.bind(document)];
  notebook[SAVED] = saved;
  notebook.toJSON = () => {
    const json = plainJSON();
    const present = new Set(json.cells.flatMap(({ outputs }) => outputs?.map(idOf) ?? []));
    for (const [id, { closed }] of saved) if (closed && !present.has(id)) saved.delete(id);
    const freeze = (output: Output) => frozen(output, saved.get(idOf(output)));
    const cells = json.cells.map((cell) =>
      cell.outputs ? { ...cell, outputs: cell.outputs.flatMap(freeze) } : cell,
    );
    return { ...json, cells };
  };
  let last: Promise<unknown> = Promise.resolve();
  const write = () => {
    const next = last.then(() => (document.isDisposed ? undefined : plainSave())); // never two at once
    last = next.catch(() => {});
    return next;
  };
  document.save = async () => {
    const [written, refreshed] = [write(), [...saved.values()].map((one) => one.refresh?.())];
    await written;
    const again = Promise.all(refreshed).then((changes) => (changes.includes(true) ? write() : undefined));
    await Promise.race([again, new Promise((done) => setTimeout(done, PATIENCE))]);
  };
  return saved;
}

function idOf(output: Output): string {
  return (output.data?.[WIDGET] ?? output.metadata?.bnvar)?.model_id ?? "";
}

/** The script for an export has an output of its own, since a page shows only one part of each. */
function frozen(output: Output, own: Saved | undefined): Output[] {
  if (!own) return [output];
  const { [WIDGET]: live, ...rest } = output.data ?? {};
  if (SCRIPT in rest) return [];
  const { [SCRIPT]: script, ...data } = own.data ?? rest;
  const bundles = script ? [data, { "text/plain": "", [SCRIPT]: script }] : [data];
  const metadata = live ? { ...output.metadata, bnvar: live } : { ...output.metadata };
  return bundles.map((bundle) => ({ ...output, data: bundle, metadata }));
}

/** Change the outputs of these widgets on the screen, which is no edit. */
function replace(
  notebook: Notebook,
  ids: readonly string[],
  by: (output: Output) => Output | undefined,
): void {
  const { dirty } = notebook;
  for (const { outputs } of notebook.cells)
    outputs?.toJSON().forEach((output, i) => {
      const other = ids.includes(idOf(output)) && by(output);
      if (other) outputs.set(i, other);
    });
  notebook.dirty = dirty;
}

/** Turn the saved pictures of these widgets back into the widgets, as after a reload of the page. */
export function revive(notebook: Notebook, ids: readonly string[]): void {
  replace(notebook, ids, ({ data = {}, metadata, ...rest }) =>
    metadata?.bnvar && !(SCRIPT in data)
      ? { ...rest, data: { ...data, [WIDGET]: metadata.bnvar }, metadata: {} }
      : undefined,
  );
}

export default {
  initialize({ model }: Context<Traits>): (() => void) | undefined {
    outlastSlowStart({ model });
    const document = (model as { widget_manager?: { context?: Document } }).widget_manager?.context;
    if (!document?.model.cells) return;
    const [notebook, ids] = [document.model, [model.get("shown_id"), model.get("own_id")] as const];
    const [view, picture]: [Saved, Saved] = [{ data: null }, { data: model.get("picture") }];
    const saved = savedBy(document).set(ids[0], view).set(ids[1], picture);

    let waiting: { asked: number; changed: boolean; done(changed: boolean): void }[] = [];
    const answer = (upTo: number) => {
      for (const one of waiting) if (one.asked <= upTo) one.done(one.changed);
      waiting = waiting.filter((one) => one.asked > upTo);
    };
    const outdate = () => {
      for (const one of waiting) one.changed = true;
      notebook.dirty = true; // so closing asks first
    };
    const refresh = () =>
      new Promise<boolean>((done) => {
        const asked = Date.now();
        waiting.push({ asked, changed: model.get("stale"), done });
        model.send({ asked });
      });
    backing(model)?.then(({ comm_live }) => {
      if (!comm_live) return;
      picture.refresh = refresh;
      revive(notebook, ids);
      if (model.get("stale") && !notebook.dirty) void document.save(); // that was saved before this script ran
    });
    model.on("change:picture", () => {
      picture.data = model.get("picture");
      outdate();
    });
    model.on("change:answered", () => setTimeout(() => answer(model.get("answered"))));

    const { statusChanged, kernelChanged } = document.sessionContext;
    const saving = (_: unknown, state: string) =>
      state === "completed" && waiting.length > 0 && model.get("stale") && outdate();
    const end = () => {
      close();
      replace(notebook, ids, (output) => frozen(output, saved.get(idOf(output)))[0]);
    };
    const follow = (_: unknown, status: string) => ENDED.includes(status) && end();
    const close = () => {
      document.saveState.disconnect(saving);
      statusChanged.disconnect(follow);
      kernelChanged.disconnect(end);
      [view.closed, picture.closed, picture.refresh] = [true, true, undefined];
      answer(Number.POSITIVE_INFINITY);
    };
    document.saveState.connect(saving);
    statusChanged.connect(follow);
    kernelChanged.connect(end);
    return close;
  },
  render({ el }: Context<Traits>): void {
    el.style.display = "none";
  },
};
