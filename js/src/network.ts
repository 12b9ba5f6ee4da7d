/** Connects the network drawing to bnvar/widgets/_network.py. */
import { NetworkDrawing } from "./draw/network";
import type { Edges, Scene } from "./draw/scene";
import { type Context, follow, outlastSlowStart, unpack } from "./model";

type Picture = Omit<Scene, "edges"> & { arrays: Record<string, DataView> };

export default {
  initialize: outlastSlowStart,
  render({ model, el }: Context<{ picture: Picture | null }>): () => void {
    const drawing = new NetworkDrawing(el, {
      pick: (edge, adding) => model.send({ pick: edge, adding }),
      move: (node, x, y) => model.send({ move: node, x, y }),
    });
    const show = (picture: Picture) => drawing.show({ ...picture, edges: unpack<Edges>(picture.arrays) });
    return follow(model, show, () => drawing.dispose());
  },
};
