/** The Course card: a choice of lesson, and then of the student's own copy or a blank one. */
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Dialog, InputDialog, showDialog } from "@jupyterlab/apputils";
import { PathExt, Time } from "@jupyterlab/coreutils";
import type { Contents } from "@jupyterlab/services";
import { Widget } from "@lumino/widgets";
import { at, element } from "../../src/draw/dom";
import { isCopy } from "./names";
import { create, filesIn, open } from "./notebooks";

/** Where the last copy was made, since tomorrow the file browser may be in another folder. */
const FOLDER = "bnvar:course-folder";

export async function openLesson(app: JupyterFrontEnd, folder: string): Promise<Widget | undefined> {
  const { lessons } = await import("./lessons");
  const { value } = await InputDialog.getItem({
    title: "The bnvar course",
    label: "Notebook",
    items: lessons.map(({ title }) => title),
    okLabel: "Open",
  });
  const lesson = lessons.find(({ title }) => title === value);
  if (!lesson) return undefined;
  const copies = await copiesOf(app, lesson.stem, folder);
  const choice = copies.length ? await offer(copies) : "blank";
  if (!choice) return undefined;
  const path = choice === "blank" ? await create(app, folder, lesson.stem, lesson.notebook) : choice.path;
  localStorage.setItem(FOLDER, PathExt.dirname(path));
  return open(app, path);
}

/** The one that was saved last comes first. */
async function copiesOf(app: JupyterFrontEnd, stem: string, folder: string): Promise<Contents.IModel[]> {
  const folders = new Set([folder, localStorage.getItem(FOLDER) ?? folder]);
  const listings = await Promise.all([...folders].map((each) => filesIn(app, each).catch(() => [])));
  return listings
    .flat()
    .filter((file) => isCopy(file.name, stem))
    .sort((a, b) => Date.parse(b.last_modified) - Date.parse(a.last_modified));
}

async function offer(copies: Contents.IModel[]): Promise<Contents.IModel | "blank" | undefined> {
  const described = copies.map((file) => `${file.path}, saved ${Time.formatHuman(file.last_modified)}`);
  const menu = element("select", "", ...described.map((text) => element("option", "", text)));
  menu.ariaLabel = "Your copy";
  const { button } = await showDialog({
    title: "You already have a copy of this notebook",
    body: new Widget({ node: element("div", "bnvar-advice", menu) }),
    buttons: [
      Dialog.cancelButton(),
      Dialog.createButton({ label: "New blank copy", accept: false, actions: ["blank"] }),
      Dialog.okButton({ label: "Open my copy" }),
    ],
  });
  if (button.accept) return at(copies, menu.selectedIndex);
  return button.actions.includes("blank") ? "blank" : undefined;
}
