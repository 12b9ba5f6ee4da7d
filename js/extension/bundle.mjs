// Compiles the extension for JupyterLab's builder, with the course notebooks inside it.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const folder = new URL("../../notebooks/", import.meta.url);
const lessons = readdirSync(folder)
  .filter((name) => /^\d-.*\.ipynb$/.test(name))
  .sort()
  .map((name) => {
    const notebook = JSON.parse(readFileSync(new URL(name, folder), "utf8"));
    const title = [notebook.cells[0].source].flat().join("").split("\n")[0].replace(/^# /, "");
    return { stem: name.replace(/\.ipynb$/, ""), title, notebook };
  });

rmSync("lib", { recursive: true, force: true });
await build({
  entryPoints: ["src/index.ts"],
  outdir: "lib",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  external: ["@jupyterlab/*", "@lumino/*", "jszip"],
  define: { COURSE: JSON.stringify(JSON.stringify(lessons)) },
  plugins: [
    {
      name: "flatten-css",
      setup(bundler) {
        bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
          const { outputFiles } = await build({
            entryPoints: [path],
            bundle: true,
            minify: true,
            write: false,
          });
          return { contents: outputFiles[0].text, loader: "text" };
        });
      },
    },
  ],
});
