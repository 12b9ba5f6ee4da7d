/** The little of anywidget's model that the views use. */
export interface Model<Traits> {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  on(event: string, callback: (message: never, buffers: DataView<ArrayBuffer>[]) => void): void;
  off(event: string, callback: () => void): void;
  send(message: object, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
}

export interface Context<Traits> {
  model: Model<Traits>;
  el: HTMLElement;
}

type Handler = (message: object) => Promise<void>;

/** The model behind anywidget's. */
export interface Backing {
  comm?: { on_msg(handler: Handler): void; send(data: object): void };
  comm_live: boolean;
  _handle_comm_msg: Handler;
}

/** Every widget of bnvar/widgets/_page.py knows its own id. */
export function backing(model: object): Promise<Backing> | undefined {
  const own = model as Model<{ own_id: string }> & {
    widget_manager?: { get_model(id: string): Promise<Backing> };
  };
  return own.widget_manager?.get_model(own.get("own_id"));
}

/**
 * If a script takes two seconds to load, as in a busy page, anywidget still runs it but drops all its messages for
 * good. Then let ipywidgets' own handler take them, and ask for what was missed.
 */
export function outlastSlowStart({ model }: { model: object }): void {
  backing(model)?.then((real) =>
    real._handle_comm_msg({ content: { data: {} } }).catch(() => {
      const plain: Backing = Object.getPrototypeOf(Object.getPrototypeOf(real));
      real.comm?.on_msg(plain._handle_comm_msg.bind(real));
      real.comm?.send({ method: "request_state" });
    }),
  );
}

/** Arrays cross as little-endian 32-bit floats. A message's buffers need not be aligned, hence the copy. */
export function unpack<Arrays>(packed: Record<string, DataView>): Arrays {
  const floats = ({ buffer, byteOffset, byteLength }: DataView) =>
    new Float32Array(buffer.slice(byteOffset, byteOffset + byteLength));
  return Object.fromEntries(Object.entries(packed).map(([name, view]) => [name, floats(view)])) as Arrays;
}

/** Show `picture` now and whenever it changes. Returns the view's clean-up. */
export function follow<Picture>(
  model: Model<{ picture: Picture | null }>,
  show: (picture: Picture) => void,
  dispose: () => void,
): () => void {
  const update = () => {
    const picture = model.get("picture");
    if (picture) show(picture);
  };
  model.on("change:picture", update);
  update();
  return () => {
    model.off("change:picture", update);
    dispose();
  };
}
