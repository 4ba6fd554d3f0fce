// Makes elements and pictures. Text only ever enters the page as a text node.

const SURE = 0.8;
const ARMING = 500; // ms
const SVG_TAGS = ["svg", "path", "rect", "circle"];
const DOTS = { remembered: "remembered", zones: "zone", doubts: "doubt", moving: "doubt", drops: "drop", obstacles: "obstacle" };

export const $ = (id) => document.getElementById(id);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

// It takes no tap at first, which would have been meant for what was there before.
export function button(label, onclick) {
  const element = Object.assign(make("button", {}, label), { onclick, disabled: true });
  setTimeout(() => (element.disabled = false), ARMING);
  return element;
}

// Only when the data has changed, so that a button keeps the focus and stays under the finger.
export function fill(element, data, children) {
  const key = JSON.stringify(data);
  if (element.filledWith === key) return;
  element.filledWith = key;
  element.replaceChildren(...children());
}

export function picture({ jpeg, marks }, { withSpot = false } = {}) {
  const style = (mark) => (mark.confidence < SURE && mark.finding !== "drop" ? "doubt" : mark.finding);
  const shapes = marks.flatMap((mark) => [
    make("rect", { class: "free", x: mark.left, y: mark.row, width: mark.right - mark.left, height: 1 - mark.row }),
    make("path", { class: style(mark), d: `M${mark.left} ${mark.row}H${mark.right}` }),
  ]);
  const asked = marks.filter((mark) => withSpot && mark.on_path && style(mark) !== "free");
  if (asked.length) {
    const [x, rows] = [asked[0].left, asked.map((mark) => mark.row)];
    const y = Math.max(Math.min(...rows) - 0.3, 0.02);
    const size = { width: asked.at(-1).right - x, height: Math.min(Math.max(...rows) + 0.06, 0.98) - y };
    shapes.push(make("rect", { class: "spot", x, y, ...size }));
  }
  return make(
    "div",
    { class: "picture" },
    make("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: "The camera's view, with where the floor ends" }),
    make("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true }, ...shapes),
  );
}

// Only of what is in the view.
export function legendOf(layers) {
  const shown = Object.entries(DOTS).filter(([name]) => layers[name]?.length);
  return shown.length ? shown.flatMap(([name, style]) => [make("b", { class: style }, name), " "]) : ["From above"];
}

// Forward is up, and a unit is a metre.
export function fromAbove(layers, action) {
  const at = ([x, y]) => `${-y} ${-x}`;
  const outline = (name, style) => layers[name]?.length && make("path", { class: style, d: `M${layers[name].map(at).join("L")}` });
  const dots = ([name, style]) => make("path", { class: `dots ${style}`, d: (layers[name] ?? []).map((p) => `M${at(p)}h0`).join("") });
  return [
    ...[0.5, 1, 1.5].map((r) => make("circle", { r })),
    outline("envelope", `envelope ${action}`),
    outline("footprint", "body"),
    make("path", { class: "heading", d: "M-.05 .02L0 -.06L.05 .02" }),
    ...Object.entries(DOTS).map(dots),
  ].filter(Boolean);
}
