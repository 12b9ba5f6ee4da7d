/** The part of a .bnvar file that is meant for viewers: see docs/reference/formats.md. */
import type { Edges, Layout, Scene } from "../../src/draw/scene";
import { exploreCode } from "./names";

const FORMAT = 3;

export interface PreviewEnsemble {
  label: string;
  headline: string;
  summary: [string, string][];
  edges: Edges;
  legend?: Scene["legend"];
  /** Of an assessment: its findings, and what it says at each hundredth of the threshold. */
  sentences?: string[];
  marks?: string[];
  steps?: { legend: Scene["legend"]; share: string }[];
}

export interface Preview {
  layout: Layout;
  ensembles: PreviewEnsemble[];
  /** Of a comparison. The first row is the header. */
  table?: string[][];
  verdict?: string[];
}

/** Like `bnvar.load`, it refuses a file in which any part fails its checksum. */
export async function readPreview(base64: string, name: string): Promise<Preview> {
  const { manifest, preview } = await members(base64).catch((cause) => {
    throw new Error(`${name} is damaged, or is not a .bnvar file. Use another copy, or save it again.`, {
      cause,
    });
  });
  if (manifest.format > FORMAT) {
    throw new Error(`${name} was saved by a newer release of bnvar. Upgrade bnvar to open it.`);
  }
  if (!preview) {
    const code = exploreCode(name).replace(/\n+/, "; ");
    throw new Error(`${name} has no preview. To see it, run this in a notebook beside it: ${code}`);
  }
  return preview;
}

async function members(base64: string): Promise<{ manifest: { format: number }; preview?: Preview }> {
  const { default: JSZip } = await import("jszip");
  const archive = await JSZip.loadAsync(base64, { base64: true, checkCRC32: true });
  const [manifest, preview] = await Promise.all(
    ["manifest.json", "preview.json"].map((path) => archive.file(path)?.async("string")),
  );
  return { manifest: JSON.parse(manifest ?? ""), preview: preview && JSON.parse(preview) };
}
