import { readFileSync } from "node:fs";
import JSZip from "jszip";
import { expect, test } from "vitest";
import { exploreCode, freeName, isCopy, isTable, stemOf } from "../extension/src/names";
import { readPreview } from "../extension/src/preview";
import { above, taken } from "../src/draw/scene";

const saved = (name) => readFileSync(`../tests/files/version-1/${name}`);
const read = (bytes, name = "a") => readPreview(bytes.toString("base64"), name);

test("tables are known by their endings, in either case", () => {
  expect(["a.CSV", "a.tsv.gz", "a.xlsx", "a.csv.bak", "csv"].map(isTable)).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
  expect(["a.b.csv.gz", ".csv", "a.sav", "a.DTA"].map(stemOf)).toEqual(["a.b", "table", "a", "a"]);
});

test("a new notebook takes no name that a file has, whatever its case or accents", () => {
  expect(freeName("été", ["E\u0301TE\u0301.ipynb", "été-2.ipynb"])).toBe("été-3.ipynb");
});

test("a file name cannot end its string", () => {
  expect(exploreCode('a");\\\n.csv')).toBe('import bnvar\n\nbnvar.explore("a\\");\\\\\\n.csv")');
});

test("a lesson's copies are known by their names", () => {
  const names = ["1-coins.ipynb", "1-coins-2.ipynb", "Mine 1-Coins.ipynb", "1-coins.html", "2-sigma.ipynb"];
  expect(names.filter((name) => isCopy(name, "1-coins"))).toEqual(names.slice(0, 3));
});

test("files of version 1 can be previewed", async () => {
  const { layout, ensembles } = await read(saved("comparison.bnvar"));
  expect(layout.lines.flat().sort()).toEqual(["rain", "sprinkler", "wet"]);
  expect(ensembles.map(({ label }) => label)).toContain("pc at 20 rows");
  const { edges } = ensembles[0];
  const weakest = Math.min(...edges.value);
  expect(taken(edges, above(edges, weakest)).value).toEqual(edges.value.filter((p) => p > weakest));
});

test("the highest threshold keeps the edges that every replicate has", () => {
  expect(above({ value: [1, 0.999, 0.5], source: [7, 8, 9] }, 1)).toEqual([0]);
});

test("a file that is cut short, or has a changed byte in any part, is refused", async () => {
  await expect(read(saved("ensemble.bnvar").subarray(0, 99), "cut")).rejects.toThrow("cut is damaged");
  const archive = await JSZip.loadAsync(saved("ensemble.bnvar"));
  for (const member of Object.values(archive.files))
    archive.file(member.name, await member.async("uint8array"));
  const plain = await archive.generateAsync({ type: "nodebuffer", compression: "STORE" });
  expect((await read(plain)).ensembles).toHaveLength(1);
  for (const text of ["Replicates", "fingerprint", "NUMPY"]) {
    const changed = Buffer.from(plain);
    changed[plain.indexOf(text)] ^= 1;
    await expect(read(changed)).rejects.toThrow("a is damaged");
  }
});

test.each([
  [4, "Upgrade bnvar"],
  [3, 'no preview. To see it, run this in a notebook beside it: import bnvar; bnvar.explore("a")'],
])("a whole file of format %i that cannot be shown says what to do", async (format, words) => {
  const archive = new JSZip().file("manifest.json", JSON.stringify({ format }));
  await expect(read(await archive.generateAsync({ type: "nodebuffer" }))).rejects.toThrow(words);
});
