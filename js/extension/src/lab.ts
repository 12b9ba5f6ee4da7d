/** The commands, and the places in JupyterLab that offer them. */
import { ILayoutRestorer, type JupyterFrontEnd } from "@jupyterlab/application";
import { ICommandPalette, showErrorMessage } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { IFileBrowserFactory } from "@jupyterlab/filebrowser";
import { ILauncher } from "@jupyterlab/launcher";
import { INotebookTracker } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { element } from "../../src/draw/dom";
import { openLesson } from "./course";
import { courseIcon, networkIcon } from "./icon";
import styles from "./lab.css";
import { exploreCode, isTable, stemOf } from "./names";
import { create, notebookOf, open, start } from "./notebooks";
import { storedViews } from "./outputs";
import { addViewer } from "./viewer";

const DASHBOARD = "bnvar:dashboard";
const COURSE = "bnvar:course";
const EXPLORE = "bnvar:explore";

export async function extend(app: JupyterFrontEnd): Promise<void> {
  // Before any notebook opens, since each takes a copy of the registry.
  (await app.resolveOptionalService(IRenderMimeRegistry))?.addFactory(storedViews);
  const [launcher, palette, browsers, restorer, notebooks] = await Promise.all([
    app.resolveOptionalService(ILauncher),
    app.resolveOptionalService(ICommandPalette),
    app.resolveOptionalService(IFileBrowserFactory),
    app.resolveOptionalService(ILayoutRestorer),
    app.resolveOptionalService(INotebookTracker),
  ]);
  const browser = () => browsers?.tracker.currentWidget;
  const folder = (cwd: unknown) => (typeof cwd === "string" ? cwd : (browser()?.model.path ?? ""));
  const tables = () =>
    [...(browser()?.selectedItems() ?? [])].filter((item) => item.type !== "directory" && isTable(item.name));
  const explore = async (where: string, stem: string, table?: string) => {
    const code = exploreCode(table);
    return open(app, await create(app, where, stem, notebookOf(code)), code);
  };
  notebooks?.forEach((panel) => void start(panel));
  notebooks?.widgetAdded.connect((_, panel) => void start(panel));

  app.commands.addCommand(DASHBOARD, {
    label: (args) => (args.isPalette ? "New bnvar Dashboard" : "Dashboard"),
    caption: "See which edges of a learned network can be trusted, on an example or on a table of your own",
    icon: (args) => (args.isPalette ? undefined : networkIcon),
    // The launcher gives its tab to the widget that a command returns.
    execute: (args) => reporting(() => explore(folder(args.cwd), "dashboard")),
  });

  app.commands.addCommand(COURSE, {
    label: (args) => (args.isPalette ? "Open a bnvar Course Notebook…" : "Course"),
    caption: "Open your own copy of one of the course notebooks",
    icon: (args) => (args.isPalette ? undefined : courseIcon),
    execute: (args) => reporting(() => openLesson(app, folder(args.cwd))),
  });

  app.commands.addCommand(EXPLORE, {
    label: "Explore with bnvar",
    icon: networkIcon.bindprops({ stylesheet: "menuItem" }),
    isVisible: () => tables().length > 0,
    execute: () =>
      reporting(async () => {
        for (const { path, name } of tables()) {
          // The kernel starts in the notebook's folder, so the bare name finds the table.
          await explore(PathExt.dirname(path), stemOf(name), name);
        }
      }),
  });

  [DASHBOARD, COURSE].forEach((command, rank) => {
    launcher?.add({ command, rank, category: "bnvar", categoryRank: 10 });
    palette?.addItem({ command, category: "bnvar", args: { isPalette: true } });
  });
  app.contextMenu.addItem({
    command: EXPLORE,
    selector: '.jp-DirListing-item[data-isdir="false"]',
    rank: 1.5,
  });
  document.head.append(element("style", "", styles));
  addViewer(app, restorer);
}

async function reporting<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await action();
  } catch (error) {
    await showErrorMessage("The notebook could not be created", error as Error);
    return undefined;
  }
}
