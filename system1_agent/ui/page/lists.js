// The three lists: what was said, where it stopped, and what it has learnt.

import { $, button, fill, make, picture, sentence } from "./draw.js";

const MOST_STOPS = 50;
const HERE = 0.3; // m
const EXAMPLES = "Try “forward 30 cm, then turn left”, “this is the kitchen”, “why did you stop?” or “help”.";

const faint = (text) => make("p", { class: "faint" }, text);
const memories = new Map(); // a forgotten one keeps its row, so that the next does not slide under the finger
let stops = [];
let zonesHold = true;

export function showExchanges(exchanges) {
  const item = ({ text, stages, outcome = "", reply }) =>
    make("li", { class: outcome }, make("b", {}, text), ...stages.map(faint), make("p", {}, sentence(reply) || "…"));
  fill($("exchanges"), exchanges, () => (exchanges.length ? exchanges.map(item).reverse() : [faint(EXAMPLES)]));
}

export function showStops({ stops: news, pose, zones_hold: hold }) {
  zonesHold = hold;
  if (news.length) {
    const kept = stops.filter((stop) => stop.number < news[0].number);
    stops = [...kept, ...news.map((stop) => ({ ...stop, row: stopRow(stop) }))].slice(-MOST_STOPS);
  }
  const rows = stops.map((stop) => stop.row).reverse();
  fill($("stops"), stops.map((stop) => stop.time), () => (rows.length ? rows : [faint("It has not had to stop yet.")]));
  for (const stop of stops) {
    const place = [stop.place, pose && stop.pose && seenFrom(pose, stop.pose)].filter(Boolean).join(", ");
    stop.row.querySelector(".place").textContent = sentence(place || "without odometry, the place is unknown");
  }
}

function stopRow({ reason, remedy, direction, age, is_pretend: isPretend, picture: frame }) {
  const when = new Date(Date.now() - 1000 * age).toLocaleTimeString();
  const about = faint(`${when} · ${isPretend ? "it would have stopped " : ""}while ${direction}`);
  const words = make("div", {}, about, make("b", {}, sentence(reason)), make("p", { class: "place" }), faint(remedy));
  return make("li", { class: "row" }, words, frame && picture(frame));
}

// The robot is the one landmark that the owner can always see.
function seenFrom([x, y, yaw], [stopX, stopY]) {
  const distance = Math.hypot(stopX - x, stopY - y);
  if (distance < HERE) return "where the robot is now";
  const sides = ["ahead of", "ahead and left of", "left of", "behind and left of", "behind", "behind and right of", "right of", "ahead and right of"];
  const eighths = Math.round(((Math.atan2(stopY - y, stopX - x) - yaw) * 4) / Math.PI);
  return `${distance.toFixed(1)} m ${sides.at(eighths % 8)} the robot`;
}

export function clearForgotten() {
  memories.clear();
}

export function showMemories({ kind: asked, items, fault }, link) {
  for (const memory of memories.values()) {
    if (items) memory.isGone = true;
    if (asked === "forget" && memory.step === "sent") Object.assign(memory, { step: "", fault });
  }
  for (const item of items ?? []) {
    const key = `${item.kind} ${item.id}`;
    memories.set(key, Object.assign(memories.get(key) ?? {}, item, { isGone: false }));
  }
  const show = () => {
    const remark = (asked !== "forget" && fault) || (memories.size ? "" : "It has learnt nothing yet.");
    fill($("learnt"), [[...memories], remark, zonesHold], () => [...[...memories.values()].map(row), faint(remark)]);
  };
  const row = (memory) => {
    const { kind, id, text, step, isGone } = memory;
    const press = () => {
      memory.step = step === "asked" && link.send({ kind: "forget", what: kind, id }) ? "sent" : "asked";
      show();
    };
    const action = isGone ? make("b", { class: "done" }, "Forgotten") : button({ asked: "Really?", sent: "…" }[step] ?? "Forget", press);
    const about = faint(sentence(kind) + (kind === "zone" && !zonesHold ? ", not enforced now" : ""));
    const words = make("div", {}, about, make("p", {}, text), !isGone && memory.fault && make("p", { class: "failed" }, sentence(memory.fault)));
    return make("li", { class: `row ${isGone ? "gone" : ""}` }, words, action);
  };
  show();
}
