import { expect, test } from "vitest";
import { type Notebook, revive, savedBy } from "../src/snapshot";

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

test("our widgets are saved as pictures, and others as they are", () => {
  const outputs = [live("ours"), live("theirs")];
  const notebook = notebookOf(outputs);
  savedBy(notebook).set("ours", { data: { "image/png": "new" } });
  expect(notebook.toJSON().cells[1]?.outputs).toEqual([
    { data: { "text/plain": "ours", "image/png": "new" }, metadata: { bnvar: { model_id: "ours" } } },
    live("theirs"),
  ]);
  expect(outputs[0]).toEqual(live("ours"));
});

test("a closed widget's picture is kept only while its output is there", () => {
  const notebook = notebookOf([live("shown")]);
  const saved = savedBy(notebook);
  for (const id of ["shown", "cleared"]) savedBy(notebook).set(id, { data: {}, closed: true });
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
