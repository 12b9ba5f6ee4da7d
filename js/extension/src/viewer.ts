/** A .bnvar file, shown without a kernel, and read again whenever it is rewritten. */
import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import { WidgetTracker } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { ABCWidgetFactory, type DocumentRegistry, DocumentWidget } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import { Poll } from "@lumino/polling";
import { Widget } from "@lumino/widgets";
import { element } from "../../src/draw/dom";
import { networkIcon } from "./icon";
import { readPreview } from "./preview";
import { Summary } from "./summary";

const FACTORY = "bnvar viewer";

class Viewer extends Widget {
  private readonly summary = new Summary();
  private readonly watch: Poll;
  private shown = "";

  constructor(
    private readonly context: DocumentRegistry.Context,
    private readonly contents: Contents.IManager,
  ) {
    super();
    this.addClass("bnvar");
    this.addClass("bnvar-viewer");
    // The server does not tell of a file that a kernel or another program writes.
    this.watch = new Poll({
      auto: false,
      factory: () => this.refresh(),
      frequency: { interval: 2000 },
      standby: () => !this.isVisible || "when-hidden",
    });
    void context.ready.then(async () => {
      await this.read();
      await this.watch.start();
    });
  }

  override dispose(): void {
    this.watch.dispose();
    this.summary.dispose();
    super.dispose();
  }

  private get name(): string {
    return PathExt.basename(this.context.path);
  }

  private async refresh(): Promise<void> {
    const file = await this.contents.get(this.context.path, { content: false }).catch((error) => {
      if (error.response?.status !== 404) throw error;
      this.shown = "";
      this.say(`${this.name} has been moved or deleted.`);
    });
    if (!file || version(file) === this.shown) return;
    await this.context.revert();
    await this.read();
  }

  private async read(): Promise<void> {
    this.shown = version(this.context.contentsModel);
    try {
      this.summary.show(await readPreview(this.context.model.toString(), this.name), this.name);
      if (!this.summary.nodes[0]?.parentNode) this.node.replaceChildren(...this.summary.nodes);
    } catch (error) {
      this.say((error as Error).message);
    }
  }

  private say(message: string): void {
    this.node.replaceChildren(element("p", "bnvar-empty", message));
  }
}

function version(file: Omit<Contents.IModel, "content"> | null): string {
  return JSON.stringify([file?.path, file?.last_modified]);
}

class Factory extends ABCWidgetFactory<DocumentWidget<Viewer>> {
  constructor(private readonly contents: Contents.IManager) {
    super({
      name: FACTORY,
      modelName: "base64",
      readOnly: true,
      fileTypes: ["bnvar"],
      defaultFor: ["bnvar"],
    });
  }

  protected createNewWidget(context: DocumentRegistry.Context): DocumentWidget<Viewer> {
    const widget = new DocumentWidget({ content: new Viewer(context, this.contents), context });
    widget.title.icon = networkIcon;
    return widget;
  }
}

export function addViewer(app: JupyterFrontEnd, restorer: ILayoutRestorer | null): void {
  app.docRegistry.addFileType({
    name: "bnvar",
    displayName: "bnvar result",
    extensions: [".bnvar"],
    fileFormat: "base64",
    icon: networkIcon,
  });
  const factory = new Factory(app.serviceManager.contents);
  const tracker = new WidgetTracker<DocumentWidget<Viewer>>({ namespace: "bnvar-viewer" });
  factory.widgetCreated.connect((_, widget) => {
    widget.context.pathChanged.connect(() => void tracker.save(widget));
    void tracker.add(widget);
  });
  app.docRegistry.addWidgetFactory(factory);
  void restorer?.restore(tracker, {
    command: "docmanager:open",
    args: (widget) => ({ path: widget.context.path, factory: FACTORY }),
    name: (widget) => widget.context.path,
  });
}
