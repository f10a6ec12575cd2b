// Building the page. Strings always become text nodes, so a name can never be markup.

/** `el("button.primary", { onclick }, "Join")`. Children that are null or false are left out. */
export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  if (classes.length) node.classList.add(...classes);
  fill(node, ...children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((each) => each != null && each !== false));
}

const shown = new WeakMap();

/** Rebuild a node only when `facts` change, so that clicks and selected text survive a tick. */
export function refill(node, facts, build) {
  const key = JSON.stringify(facts);
  if (shown.get(node) === key) return;
  shown.set(node, key);
  fill(node, build());
}

export function section(title, ...children) {
  return el("section", { ariaLabel: title }, el("h2", {}, title), children);
}

export const field = (text, input) => el("label.field", {}, el("span", {}, text), input);

export function swatch(colour, shape = "square") {
  const node = el(`span.swatch.${shape}`);
  node.style.background = colour;
  return node;
}

/** Match a canvas's pixels to its box, and return a context that draws in CSS pixels. */
export function fitted(canvas, width, height) {
  const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
    [canvas.width, canvas.height] = pixels;
  }
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

export function blankCanvas(width, height) {
  return el("canvas", { width, height });
}
