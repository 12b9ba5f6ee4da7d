/**
 * In a notebook that nbconvert has made a page of, this puts the stored views where their picture is.
 * bnvar/widgets/_stored.py gives it `stored` and `styles`, and the page its `element`.
 */
import { type Stored, showStored } from "./draw/stored";

declare const stored: Stored;
declare const styles: string;
declare const element: HTMLElement | undefined;

if (document.body.matches(".jp-Notebook") && element) {
  const picture = [...document.images].findLast(
    (image) => image.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  const [host, style] = [document.createElement("div"), document.createElement("style")];
  style.textContent = styles;
  picture?.before(style, host);
  showStored(host, stored);
  if (picture && !stored.pictured) picture.style.display = "none";
}
