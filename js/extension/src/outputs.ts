/** Shows the views that a notebook has stored, also one that is not trusted: they hold data, and no code. */
import type { IRenderMime } from "@jupyterlab/rendermime";
import { Widget } from "@lumino/widgets";
import { element } from "../../src/draw/dom";
import { type Stored, showStored } from "../../src/draw/stored";

const STORED = "application/vnd.bnvar.views.v1";

class StoredViews extends Widget implements IRenderMime.IRenderer {
  private clear = () => {};

  async renderModel({ data }: IRenderMime.IMimeModel): Promise<void> {
    const [host, picture] = [element("div", ""), element("img", "")];
    this.clear();
    this.node.replaceChildren(host, picture);
    [picture.src, picture.alt] = [`data:image/png;base64,${data["image/png"]}`, String(data["text/plain"])];
    picture.style.maxWidth = "100%";
    try {
      const stored: Stored = JSON.parse(String(data[STORED]));
      this.clear = showStored(host, stored);
      if (!stored.pictured) picture.remove();
    } catch {
      host.remove(); // damaged data leaves the picture
    }
  }

  override dispose(): void {
    this.clear();
    super.dispose();
  }
}

/** It ranks after a live widget, and before a picture. */
export const storedViews: IRenderMime.IRendererFactory = {
  safe: true,
  mimeTypes: [STORED],
  defaultRank: 0,
  createRenderer: () => new StoredViews(),
};
