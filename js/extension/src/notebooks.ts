/** Making, opening and running notebooks. */
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Dialog, showDialog } from "@jupyterlab/apputils";
import type { IKernelspecMetadata, INotebookContent } from "@jupyterlab/nbformat";
import { NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import type { Contents } from "@jupyterlab/services";
import { Widget } from "@lumino/widgets";
import { element } from "../../src/draw/dom";
import { freeName } from "./names";

const REQUEST = "bnvar:start:";

export function notebookOf(source: string): INotebookContent {
  const cell = { id: "explore", cell_type: "code", metadata: {}, execution_count: null, outputs: [] };
  return { nbformat: 4, nbformat_minor: 5, metadata: {}, cells: [{ ...cell, source }] };
}

export async function filesIn(app: JupyterFrontEnd, folder: string): Promise<Contents.IModel[]> {
  return (await app.serviceManager.contents.get(folder)).content;
}

/** Save `content` in `folder`, for a Python kernel, under a name that no file has. Returns its path. */
export async function create(
  app: JupyterFrontEnd,
  folder: string,
  stem: string,
  content: INotebookContent,
): Promise<string> {
  const { contents } = app.serviceManager;
  const taken = (await filesIn(app, folder)).map((file) => file.name);
  const metadata = { ...content.metadata, kernelspec: await pythonKernel(app) };
  // Saving would replace a file made since the listing; the server refuses a rename that would.
  const draft = await contents.newUntitled({ path: folder, type: "notebook" });
  await contents.save(draft.path, { type: "notebook", format: "json", content: { ...content, metadata } });
  return (await contents.rename(draft.path, contents.resolvePath(folder, freeName(stem, taken)))).path;
}

async function pythonKernel(app: JupyterFrontEnd): Promise<IKernelspecMetadata | undefined> {
  const { kernelspecs } = app.serviceManager;
  await kernelspecs.ready;
  const all = kernelspecs.specs?.kernelspecs ?? {};
  const found = [all[kernelspecs.specs?.default ?? ""], ...Object.values(all)].find(
    (spec) => spec?.language === "python",
  );
  return found && { name: found.name, display_name: found.display_name, language: found.language };
}

/**
 * Open a notebook, check its kernel, and run it if `code` is given and is all that it holds.
 *
 * Notebook 7 opens it in another window, so the request waits in the browser's storage for `start`. In the
 * notebook's metadata it would let any shared file run itself.
 */
export function open(app: JupyterFrontEnd, path: string, code = ""): Promise<Widget> {
  localStorage.setItem(REQUEST + path, code);
  return app.commands.execute("docmanager:open", { path, factory: "Notebook" });
}

/** Do what `open` asked for this notebook, if anything. */
export async function start(panel: NotebookPanel): Promise<void> {
  await panel.revealed;
  if (panel.isDisposed) return; // it has moved to another window
  const key = REQUEST + panel.context.path;
  const code = localStorage.getItem(key);
  if (code === null) return;
  localStorage.removeItem(key);
  if (!(await confirmInstalled(panel))) return;
  const cells = Array.from(panel.context.model.cells, (cell) => cell.sharedModel.getSource());
  if (code && cells.join("") === code) await NotebookActions.runAll(panel.content, panel.sessionContext);
}

/** Whether the notebook's kernel can import bnvar. If it cannot, the user is told what to do. */
async function confirmInstalled(panel: NotebookPanel): Promise<boolean> {
  await panel.sessionContext.ready;
  const kernel = panel.sessionContext.session?.kernel;
  if (!kernel) return false;
  // A bare `import bnvar` would also succeed beside a folder of that name, such as a clone.
  const code = "__import__('bnvar').__version__";
  const reply = await kernel.requestExecute({ code, silent: true, stop_on_error: false }).done;
  if (reply.content.status === "ok") return true;
  void showDialog({
    title: "bnvar is not installed in this kernel",
    body: new Widget({ node: advice(panel.sessionContext.kernelDisplayName) }),
    buttons: [Dialog.okButton()],
  });
  return false;
}

function advice(kernel: string): HTMLElement {
  return element(
    "div",
    "bnvar-advice",
    element("p", "", `The kernel “${kernel}” cannot import bnvar. To install it there, run this in a cell:`),
    element("pre", "", "%pip install /path/to/bnvar"),
    element(
      "p",
      "",
      "The path is that of your bnvar wheel (.whl), or of your clone of bnvar (which needs Node.js).",
    ),
    element(
      "p",
      "",
      "Then restart the kernel and run the notebook. Or pick a kernel that has bnvar, under Kernel ▸ Change Kernel.",
    ),
  );
}
