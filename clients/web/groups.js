// The digit keys: control groups, and the overlays whose digits hold none.

const AGAIN_MS = 400;

export class ControlGroups {
  #groups = new Map(); // ids, by digit
  #last = { digit: null, at: 0 };

  constructor(viewer) {
    this.viewer = viewer;
    const { keys, layers } = viewer;
    const digits = `1 to ${layers.length}`;
    keys.add("Look", [digits], "Switch an overlay; with Alt if the digit has a group");
    keys.add("Select", ["Ctrl 1 to 9"], "Make the selection a group");
    keys.add("Select", ["Shift 1 to 9"], "Add it to a group");
    keys.add("Select", ["1 to 9"], "Select a group; twice, look at it");
    keys.onDigit = (digit, event) => this.#press(digit, event);
  }

  /** Each digit that has a group, with how many of it are there. */
  get sizes() {
    const count = (ids) => ids.filter(this.viewer.world.get).length;
    return [...this.#groups].map(([digit, ids]) => [digit, count(ids)]).sort();
  }

  select(digit) {
    const { selection, world } = this.viewer;
    const now = performance.now();
    selection.set(this.#groups.get(digit).filter(world.get));
    if (digit === this.#last.digit && now - this.#last.at < AGAIN_MS)
      this.viewer.lookAt(selection.ids[0]);
    this.#last = { digit, at: now };
  }

  #press(digit, { ctrlKey, metaKey, shiftKey, altKey }) {
    const { selection, layers } = this.viewer;
    const group = this.#groups.get(digit);
    if (ctrlKey || metaKey) this.#set(digit, selection.ids);
    else if (shiftKey) this.#set(digit, [...(group ?? []), ...selection.ids]);
    else if (group && !altKey) this.select(digit);
    else if (digit <= layers.length) this.viewer.showLayer(layers[digit - 1].name);
  }

  #set(digit, ids) {
    if (ids.length) this.#groups.set(digit, [...new Set(ids)]);
    else this.#groups.delete(digit);
    this.viewer.refresh();
  }
}
