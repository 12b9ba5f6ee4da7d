/** Brings the page of bnvar/_page to life: its network, and the sorting of its tables. */
import { Explorer } from "./draw/explorer";

/** By a column's numbers if it has any, with the empty cells last, and else by its text. */
function sortBy(table: HTMLTableElement, header: HTMLTableCellElement): void {
  const way = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const [body] = table.tBodies;
  const cell = (row: HTMLTableRowElement) => row.cells[header.cellIndex];
  const number = (row: HTMLTableRowElement) => Number(cell(row)?.dataset.value ?? way * Number.MAX_VALUE);
  const text = (row: HTMLTableRowElement) => cell(row)?.textContent ?? "";
  const rows = [...(body?.rows ?? [])].sort(
    (a, b) => way * (number(a) - number(b) || text(a).localeCompare(text(b), undefined, { numeric: true })),
  );
  body?.append(...rows);
}

for (const table of document.querySelectorAll<HTMLTableElement>("table.sortable"))
  for (const header of table.querySelectorAll("th")) header.onclick = () => sortBy(table, header);

const host = document.getElementById("network");
const views = JSON.parse(host?.querySelector("script")?.textContent ?? "[]");
if (host) new Explorer(host, views, "Least selection frequency");
