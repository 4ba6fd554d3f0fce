// Shows each state that the robot sends, and sends what the operator does.

import { button, fill, fromAbove, make, picture } from "./draw.js";
import { holdToDrive } from "./drive.js";
import { Link } from "./link.js";
import { holdToResume, Stop } from "./stop.js";

const MEMORIES_PERIOD = 4000; // ms
const HEADLINES = { go: "Driving", slow: "Slowing", stop: "Stopped", idle: "Standing" };
const LABELS = { yes: "Yes", no: "No", ok: "OK", "no drop": "I have looked: no drop", unsafe: "It is not safe" };
const MODE_WARNINGS = { observe: "In observe mode nothing guards the robot. Switch to it?" };

const $ = (id) => document.getElementById(id);
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const link = new Link(take, () => showLost("This page cannot reach the robot. It keeps trying."));
const lift = holdToDrive($("pad"), link);
const stopButton = new Stop($("stop"), link);
let stops = [];
let memoriesDue = 0;

function tell(text, question = "") {
  return link.send({ kind: "tell", text, question, stamp: link.stamp });
}

function take(message) {
  if (message.kind === "stop") return stopButton.confirm(message.tap);
  if (message.kind !== "state") return showMemories(message);
  if (message.stops) stops = message.stops.map((stop) => ({ ...stop, time: Date.now() - 1000 * stop.age }));
  $("name").textContent = message.name;
  showStops();
  if (!message.live) return showLost("The arbiter is silent. This page keeps listening.");
  document.body.dataset.link = "live";
  showNow(message);
  showSenses(message);
  showQuestions(message.questions);
  if (showExchanges(message.exchanges) || Date.now() > memoriesDue) {
    memoriesDue = Date.now() + MEMORIES_PERIOD;
    link.send({ kind: "memories" });
  }
}

function showHeadline(style, headline, why) {
  $("now").className = `card ${style}`;
  fill($("doing"), headline, () => [headline]);
  $("why").textContent = sentence(why);
  document.title = `${headline} · system1`;
}

function showLost(why) {
  lift();
  document.body.dataset.link = "lost";
  stopButton.show(false, false);
  showHeadline("idle", "Robot lost", `${why} The robot may still be moving.`);
}

function showNow(state) {
  const isToldToStop = state.rule === "told_to_stop";
  const headline = state.is_pretend ? `Would ${state.action}` : HEADLINES[state.action];
  const details = [state.speed && `${state.speed} m/s`, state.manoeuvre !== "wait" && state.manoeuvre].filter(Boolean).join(", ");
  showHeadline(state.action, headline, state.reason + (details && ` (${details})`));
  const notes = isToldToStop ? [] : state.notes.map((note) => note.replace(`It is still held: ${state.reason}. `, ""));
  fill($("notes"), notes, () => notes.map((note) => make("p", {}, note)));
  fill($("remedies"), state.latched, () => (state.latched ? [button("Reset", () => tell("reset"))] : []));
  $("resume").hidden = !stopButton.show(isToldToStop, true);
  $("mode").className = `live ${state.mode === "observe" ? "stop" : "go"}`;
  if ($("mode").value !== state.mode) $("mode").value = state.mode;
  const battery = state.battery;
  $("battery").textContent = battery ? `${battery.charging ? "Charging" : "Battery"} ${Math.round(100 * battery.level)}%` : "";
}

function showSenses(state) {
  const chips = state.health.map(({ name, level, message }) => [["go", "slow"][level] ?? "stop", level ? message : name]);
  fill($("health"), chips, () => chips.map(([style, text]) => make("li", { class: style }, text)));
  $("camera").hidden = !state.picture;
  if (state.picture) showPicture(state.picture);
  $("above").replaceChildren(...fromAbove(state.above, state.action));
}

// The old picture stays until the new one is decoded, or it would flicker.
async function showPicture(frame) {
  const drawn = picture(frame);
  await drawn.firstChild.decode();
  $("camera").firstChild.replaceWith(drawn);
}

function showQuestions(questions) {
  const card = ({ id, text, answers, picture: frame }) => {
    const buttons = answers.map((answer) => button(LABELS[answer] ?? answer, () => tell(answer, id)));
    const ways = answers.length ? make("div", { class: "buttons" }, ...buttons) : make("p", { class: "faint" }, "Type your answer in the command box.");
    const words = make("div", {}, make("h2", {}, "The robot asks"), make("p", {}, text), ways);
    return make("section", { class: "card question" }, frame && picture(frame, { withSpot: true }), words);
  };
  fill($("questions"), questions, () => questions.map(card));
}

function showExchanges(exchanges) {
  const item = ({ text, stages, outcome, reply }) => {
    const steps = stages.map((stage) => make("p", { class: "faint" }, stage));
    return make("li", { class: outcome }, make("b", {}, text), ...steps, make("p", {}, sentence(reply) || "…"));
  };
  const hasChanged = fill($("exchanges"), exchanges, () => exchanges.map(item));
  if (hasChanged) $("exchanges").scrollTop = $("exchanges").scrollHeight;
  return hasChanged;
}

function showStops() {
  const row = ({ reason, remedy, time, is_pretend: isPretend, picture: frame }) => {
    const when = new Date(time).toLocaleTimeString() + (isPretend ? ", in observe mode" : "");
    const words = make("div", {}, make("b", {}, sentence(reason)), make("p", {}, remedy), make("p", { class: "faint" }, when));
    return make("div", { class: "row" }, frame && picture(frame), words);
  };
  const group = (place) => {
    const there = stops.filter((stop) => stop.place === place);
    return [make("h3", {}, `${place} (${there.length})`), ...there.map(row)];
  };
  const places = [...new Set(stops.map((stop) => stop.place))];
  const key = stops.map((stop) => stop.time);
  fill($("stops"), key, () => (stops.length ? places.flatMap(group) : [make("p", { class: "faint" }, "There were none.")]));
}

function showMemories({ items, fault }) {
  const row = ({ kind, id, text }) => {
    const forget = () => confirm(`Forget this ${kind}?\n${text}`) && link.send({ kind: "forget", what: kind, id });
    const words = make("div", {}, make("p", { class: "faint" }, kind), make("p", {}, text));
    return make("li", { class: "row" }, words, button("Forget", forget, { "aria-label": `Forget the ${kind} ${text}` }));
  };
  const remark = fault || (items.length ? "" : "Nothing yet.");
  fill($("memories"), [items, fault], () => [...items.map(row), make("li", { class: "faint" }, remark)]);
}

function stop() {
  lift();
  stopButton.press();
}

// A hurried touch slides or stays down, and is then no click. A click without detail is a key's.
$("stop").onpointerdown = stop;
$("stop").onclick = (event) => event.detail || stop();
holdToResume($("resume"), link);
window.addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop());
$("mode").onchange = ({ target: { value } }) => {
  if (!MODE_WARNINGS[value] || confirm(MODE_WARNINGS[value])) tell(`${value} mode`);
};
document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  if ($("words").value.trim() && tell($("words").value)) $("words").value = "";
};
