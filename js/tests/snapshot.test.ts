import { expect, test } from "vitest";
import { type Document, type Notebook, revive, savedBy } from "../src/snapshot";

const WIDGET = "application/vnd.jupyter.widget-view+json";
const live = (id: string) => ({ data: { "text/plain": id, [WIDGET]: { model_id: id } }, metadata: {} });

function notebookOf(outputs: object[]): Notebook {
  const notebook: Notebook = {
    dirty: false,
    cells: [
      {},
      {
        outputs: {
          toJSON: () => [...outputs],
          set(i, output) {
            outputs[i] = output;
            notebook.dirty = true;
          },
        },
      },
    ],
    toJSON: () => ({ cells: [{}, { outputs }] }),
  };
  return notebook;
}

const documentOf = (model: Notebook, save = async () => {}) =>
  ({ model, save, isDisposed: false }) as Document;

test("our widgets are saved as pictures, and others as they are", () => {
  const outputs = [live("ours"), live("theirs")];
  const notebook = notebookOf(outputs);
  savedBy(documentOf(notebook)).set("ours", { data: { "text/plain": "ours", "image/png": "new" } });
  expect(notebook.toJSON().cells[1]?.outputs).toEqual([
    { data: { "text/plain": "ours", "image/png": "new" }, metadata: { bnvar: { model_id: "ours" } } },
    live("theirs"),
  ]);
  expect(outputs[0]).toEqual(live("ours"));
});

test("a closed widget's picture is kept only while its output is there", () => {
  const notebook = notebookOf([live("shown")]);
  const saved = savedBy(documentOf(notebook));
  for (const id of ["shown", "cleared"]) savedBy(documentOf(notebook)).set(id, { data: {}, closed: true });
  notebook.toJSON();
  expect([...saved.keys()]).toEqual(["shown"]);
});

test("only a living widget takes its picture's place, and that is no edit", () => {
  const frozen = (id: string) => ({ data: { "text/plain": id }, metadata: { bnvar: { model_id: id } } });
  const outputs = [frozen("alive"), frozen("gone")];
  const notebook = notebookOf(outputs);
  revive(notebook, ["alive"]);
  expect([outputs, notebook.dirty]).toEqual([[live("alive"), frozen("gone")], false]);
});

test("the script for an export gets one output of its own, however often the notebook is saved", () => {
  const [SCRIPT, metadata] = ["application/javascript", { bnvar: { model_id: "ours" } }];
  const notebook = notebookOf([live("ours"), { data: { [SCRIPT]: "old" }, metadata }]);
  savedBy(documentOf(notebook)).set("ours", { data: { "image/png": "new", [SCRIPT]: "run" } });
  expect(notebook.toJSON().cells[1]?.outputs).toEqual([
    { data: { "image/png": "new" }, metadata },
    { data: { "text/plain": "", [SCRIPT]: "run" }, metadata },
  ]);
});

test.each([true, false])("a save is made again if it came before the picture: %s", async (late) => {
  let saves = 0;
  const document = documentOf(notebookOf([live("ours")]), async () => void saves++);
  savedBy(document).set("ours", { data: {}, refresh: async () => late });
  await document.save();
  expect(saves).toBe(late ? 2 : 1);
});
