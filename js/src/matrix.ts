/** Connects the matrix drawing to bnvar/widgets/_matrix.py. */
import { type Matrix, MatrixDrawing } from "./draw/matrix";
import { type Context, follow, outlastSlowStart, unpack } from "./model";

type Plain = "names" | "picked" | "scale";
type Picture = Pick<Matrix, Plain> & { arrays: Record<string, DataView> };

export default {
  initialize: outlastSlowStart,
  render({ model, el }: Context<{ picture: Picture | null }>): () => void {
    const drawing = new MatrixDrawing(el, (edges, adding) => {
      const names = model.get("picture")?.names ?? [];
      model.send({ pick: edges, names: edges.map((i) => names[i]), adding });
    });
    const show = (picture: Picture) =>
      drawing.show({ ...picture, ...unpack<Omit<Matrix, Plain>>(picture.arrays) });
    return follow(model, show, () => drawing.dispose());
  },
};
