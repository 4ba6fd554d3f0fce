// The hold-to-drive buttons. The robot moves only for as long as this keeps saying so.

import { $, fill, make } from "./draw.js";

const PERIOD = 100; // ms
// In the order of the grid. The arrows to the right are mirrored by the style sheet.
const [TURN, SLIDE, BACK_TURN] = ["M18 20v-6a6 6 0 0 0-6-6H5m4-4L5 8l4 4", "M20 12H4m6-6l-6 6 6 6", "M18 4v6a6 6 0 0 1-6 6H5m4-4l-4 4 4 4"];
const WAYS = [
  ["left", "turn left", TURN],
  ["forward", "drive forward", "M12 20V4m-6 6l6-6 6 6"],
  ["right", "turn right", TURN],
  ["slide_left", "move left", SLIDE],
  ["back_left", "back up to the left", BACK_TURN],
  ["back", "back up", "M12 4v16m-6-6l6 6 6-6"],
  ["slide_right", "move right", SLIDE],
  ["back_right", "back up to the right", BACK_TURN],
];

export function showPad({ ways, driver, guard: [extent] }, isSlow) {
  const button = ([value, words, d]) =>
    make("button", { value, "aria-label": `Hold to ${words}` }, make("svg", { viewBox: "0 0 24 24" }, make("path", { d })));
  fill($("ways"), ways, () => WAYS.filter(([way]) => ways.includes(way)).map(button));
  const warning =
    (isSlow && "The link is too slow to drive by") ||
    (extent === "none" && "Not guarded: it can crash") ||
    (driver === "another page" && "Another page has the pad") ||
    "";
  Object.assign($("pad-note"), { textContent: warning || "Hold to drive", className: warning && "stop" });
}

export function holdToDrive(pad, link) {
  let timer = null;

  function lift() {
    if (timer === null) return;
    clearInterval(timer);
    timer = null;
    pad.querySelector(".held").classList.remove("held");
    link.send({ kind: "lift" });
  }

  function hold(button) {
    lift();
    if (!button.value) return;
    const send = () => link.send({ kind: "hold", way: button.value, stamp: link.stamp });
    button.classList.add("held");
    timer = setInterval(send, PERIOD);
    send();
  }

  pad.onpointerdown = ({ target, button }) => {
    target.focus();
    if (button === 0) hold(target);
  };
  pad.onkeydown = (event) => {
    if (!event.repeat && [" ", "Enter"].includes(event.key)) hold(event.target);
  };
  pad.oncontextmenu = (event) => event.preventDefault();
  for (const event of ["pointerout", "keyup", "focusout"]) pad.addEventListener(event, lift);
  for (const event of ["pointerup", "pointercancel", "blur"]) window.addEventListener(event, lift);
  return lift;
}
