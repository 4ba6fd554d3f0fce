// Hands each state that the robot sends to the parts of the page, and sends what the operator does.

import { $, fill, fromAbove, legendOf, make, picture } from "./draw.js";
import { holdToDrive, showPad } from "./drive.js";
import { Link } from "./link.js";
import { clearForgotten, showExchanges, showMemories, showStops } from "./lists.js";
import { Panel } from "./panel.js";
import { holdToResume, Stop } from "./stop.js";

const MEMORIES_PERIOD = 2000; // ms
const PICTURE_LASTS = 1000; // ms
const GUARDS = { full: ["go", "Guarded"], part: ["slow", "Partly guarded"], none: ["stop", "Not guarded"] };

const link = new Link(take, showLost);
const lift = holdToDrive($("ways"), link);
const stopButton = new Stop($("stop"), link);
const panel = new Panel(link, showTab);
let memoriesDue = 0;
let picturedAt = 0;

function take(message) {
  if (message.kind === "stop") return stopButton.confirm(message.tap);
  if (message.kind !== "state") return showMemories(message, link);
  if (message.refused) return showLost(message.refused, "Refused");
  showStops(message);
  if (message.lost) return showLost(message.lost);
  document.body.classList.remove("lost");
  document.body.classList.toggle("no-camera", !message.has_camera);
  $("resume").hidden = !stopButton.show(message.rule === "told_to_stop", true);
  panel.show(message);
  showHeader(message);
  showViews(message);
  showPad(message, link.isSlow);
  showExchanges(message.exchanges);
  if (document.body.dataset.tab === "learnt" && Date.now() > memoriesDue) {
    memoriesDue = Date.now() + MEMORIES_PERIOD;
    link.send({ kind: "memories" });
  }
}

function showLost(why = "The link is down, or too slow to drive by. This page keeps trying.", headline = "Robot lost") {
  lift();
  document.body.classList.add("lost");
  stopButton.show(false, false);
  panel.showStatus("idle", headline, `${why} The robot may still be moving.`);
}

function showHeader({ name, mode, battery, guard: [extent, how] }) {
  const [style, words] = GUARDS[extent];
  $("guard").className = style;
  fill($("guard"), [extent, how], () => [words, make("small", {}, name ? `${name} · ${how}` : how)]);
  if ($("mode").value !== mode) $("mode").value = mode;
  $("battery").hidden = !battery;
  if (!battery) return;
  const level = battery.level === null ? (battery.is_low ? "Empty?" : "?") : `${Math.round(100 * battery.level)}%`;
  $("battery").className = battery.charging ? "go" : battery.is_low ? "stop" : "";
  $("battery").style.setProperty("--level", `${100 * battery.level}%`);
  fill($("battery"), [level, battery], () => [level, make("small", {}, battery.charging ? "Charging" : battery.is_low ? "Low" : "")]);
}

async function showViews({ above, action, zones_hold: zonesHold, picture: frame, questions }) {
  const isIgnored = !zonesHold && above.zones?.length;
  $("above").firstElementChild.replaceChildren(...fromAbove(above, action));
  const legend = isIgnored ? [make("b", { class: "stop" }, "Zones are not enforced")] : legendOf(above);
  $("above").lastElementChild.replaceChildren(...legend);
  if (frame) picturedAt = Date.now();
  $("camera").lastChild.textContent = Date.now() - picturedAt > PICTURE_LASTS ? "The camera sends no picture" : "";
  if (!frame) return;
  // The old picture stays until the new one is decoded, or it would flicker.
  const drawn = picture(frame, { withSpot: questions.some((question) => question.picture) });
  await drawn.firstChild.decode();
  $("camera").firstChild.replaceWith(drawn);
}

function showTab(name) {
  lift();
  clearForgotten();
  [document.body.dataset.tab, memoriesDue] = [name, 0];
  for (const tab of document.querySelectorAll("nav button")) tab.ariaCurrent = tab.value === name;
}

function stop() {
  lift();
  stopButton.press();
}

// A hurried touch slides or stays down, and is then no click. A click without detail is a key's.
$("stop").onpointerdown = stop;
$("stop").onclick = (event) => event.detail || stop();
window.addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop());
holdToResume($("resume"), link, (stamp) => panel.tell("resume", { stamp }));
$("mode").onchange = ({ target }) => panel.chooseMode(target.value);
document.querySelector("nav").onclick = ({ target }) => target.value && showTab(target.value);
document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  const text = $("command").value;
  if (text.trim() && link.send({ kind: "tell", text, stamp: link.stamp, question: panel.awaited })) $("command").value = "";
  if (matchMedia("(pointer: coarse)").matches) $("command").blur(); // the keyboard would hide Stop
};
