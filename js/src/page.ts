/** What only the page can do for bnvar/widgets/_page.py: hold the styles, save a file, fill the clipboard. */
import { element } from "./draw/dom";
import { type Context, outlastSlowStart } from "./model";

type Request = { download: string } | { copy: string };

function download(name: string, content: BlobPart[]): void {
  const link = element("a", "");
  Object.assign(link, { download: name, href: URL.createObjectURL(new Blob(content)), hidden: true });
  document.body.append(link); // VS Code learns of a download from the click's bubbling up
  link.click();
  link.remove();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** ipywidgets ties no label to a slider's handle. */
function nameSlider(target: Element): void {
  const slider = target.closest(".widget-slider");
  const label = slider?.querySelector("label")?.textContent;
  if (label) slider?.querySelector('[role="slider"]')?.setAttribute("aria-label", label);
  if (target.matches(".bnvar-ladder .widget-readout")) (target as HTMLElement).contentEditable = "false"; // none reads it
}

/** JupyterLab takes a key for a command unless told not to. Saving and the like stay with it. */
function keepKey(target: Element, event: KeyboardEvent): void {
  const runs = event.shiftKey && event.key === "Enter" && !target.matches(".bnvar-stage");
  target.toggleAttribute("data-lm-suppress-shortcuts", !(event.ctrlKey || event.metaKey || runs));
}

/** Run All stops at the last cell before its output is there. So follow that as it grows, until the user acts. */
function keepInSight(el: HTMLElement, signal: AbortSignal): void {
  let height = 0;
  const timer = setInterval(() => {
    const view = el.closest(".jp-Cell.jp-mod-active .bnvar");
    if (view && view.clientHeight > height) view.scrollIntoView({ block: "nearest" });
    height = view?.clientHeight ?? 0;
  }, 200);
  const stop = () => clearInterval(timer);
  for (const name of ["wheel", "pointerdown", "keydown"])
    window.addEventListener(name, stop, { capture: true, signal });
  signal.addEventListener("abort", stop);
  setTimeout(stop, 30_000);
}

export default {
  // Once for each model, so that two views of one dashboard save one file.
  initialize({ model }: Context<object>): void {
    outlastSlowStart({ model });
    model.on("msg:custom", (request: Request, buffers) => {
      if ("download" in request) download(request.download, buffers);
      else navigator.clipboard?.writeText(request.copy).catch(() => {}); // the text is also shown, to copy by hand
    });
  },
  render({ model, el }: Context<object>): () => void {
    el.style.display = "none";
    const listening = new AbortController();
    const listen = <Name extends keyof WindowEventMap>(
      name: Name,
      act: (target: Element, event: WindowEventMap[Name]) => void,
    ) => {
      const within = (event: WindowEventMap[Name]) => {
        const { target } = event;
        if (target instanceof Element && el.closest(".bnvar")?.contains(target)) act(target, event);
      };
      window.addEventListener(name, within, { capture: true, signal: listening.signal }); // before JupyterLab
    };
    keepInSight(el, listening.signal);
    listen("focusin", nameSlider);
    listen("keydown", keepKey);
    listen("mousedown", (target, event) => {
      const chart = target.closest(".bnvar-chart");
      if (chart) model.send({ adding: event.shiftKey }); // bqplot's clicks do not say
      if (!event.shiftKey || !(chart || target.closest(".bnvar-stage"))) return;
      event.preventDefault(); // the browser would select text,
      event.stopPropagation(); // and JupyterLab cells
    });
    return () => listening.abort();
  },
};
