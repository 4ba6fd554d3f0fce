// What the robot does and why, its question, the buttons that answer or free it, and the reply to
// those. The panel has one size and place on every tab, so nothing that appears in it moves anything.

import { $, button, fill, make, picture, sentence } from "./draw.js";

const REPLY_LASTS = 6000; // ms
const HEADLINES = { go: "Driving", slow: "Slowing", stop: "Stopped", idle: "Standing" };
const LABELS = { ok: "OK", "no drop": "I see no drop", unsafe: "It is not safe" };
const OBSERVE = { text: "In observe mode nothing guards the robot. Switch to it?", answers: ["observe mode", "cancel"] };

export class Panel {
  #tag = ""; // of the last button's command
  #replyEnds = 0;
  #question; // the id of the one that is shown
  awaited = ""; // its id, if it waits for a typed answer
  #asksToObserve = false; // here, since a browser's own dialog would cover Stop

  constructor(link, showTab) {
    this.link = link;
    this.showTab = showTab;
  }

  tell(text, more = {}) {
    [this.#tag, this.#replyEnds] = [String(Math.random()), Infinity];
    this.link.send({ kind: "tell", text, stamp: this.link.stamp, tag: this.#tag, ...more });
  }

  chooseMode(mode) {
    this.#asksToObserve = mode === "observe";
    if (!this.#asksToObserve) this.tell(`${mode} mode`);
  }

  showStatus(style, headline, why) {
    $("now").className = style;
    fill($("doing"), headline, () => [headline]);
    $("why").textContent = sentence(why);
    document.title = `${headline} · system1`;
  }

  show(state) {
    const headline = state.is_pretend ? `Would ${state.action}` : HEADLINES[state.action];
    const details = [state.speed && `${state.speed} m/s`, state.manoeuvre !== "wait" && state.manoeuvre].filter(Boolean).join(", ");
    this.showStatus(state.action, headline, state.reason + (details && ` (${details})`));
    const question = this.#asksToObserve ? OBSERVE : state.questions.at(-1);
    $("driver").textContent = state.driver && !question ? `Driver: ${state.driver}` : "";
    // A new question needs the room, and an old reply above its buttons would pass for theirs.
    if (question && question.id !== this.#question) this.#tag = "";
    this.#question = question?.id;
    this.awaited = question?.answers.length === 0 ? question.id : "";
    $("command").placeholder = this.awaited ? "Your answer" : "Tell the robot";
    const { text, picture: frame } = question ?? {};
    fill($("question"), question, () => (question ? [frame ? picture(frame, { withSpot: true }) : "", text] : []));
    this.#showNotes(state);
    this.#showChoices(state, question);
    this.#showReply(state.exchanges.find(({ tag }) => tag && tag === this.#tag), question);
  }

  #showNotes({ notes, faults, rule }) {
    const advice = notes.map((note) => ["", note]);
    const warnings = faults.map(([level, message]) => [level > 1 ? "fault stop" : "fault slow", message]);
    const lines = [...(rule === "told_to_stop" ? [] : advice), ...warnings];
    fill($("notes"), lines, () => lines.map(([style, text]) => make("p", { class: style }, sentence(text))));
  }

  #showChoices({ remedies }, question) {
    // Only a held button ends the operator's stop.
    const ways = remedies.filter((words) => words !== "resume");
    const choices = [...new Set(question ? [...question.answers, ...ways.filter((words) => words === "reset")] : ways)];
    const choose = (words) => {
      this.#asksToObserve = false;
      if (question === OBSERVE && words === "cancel") return;
      this.tell(words, { question: question?.answers.includes(words) ? question.id : "" });
    };
    const type = () => {
      this.showTab("talk");
      $("command").focus();
    };
    fill($("choices"), [question?.id, choices], () => [
      ...choices.map((words) => button(LABELS[words] ?? sentence(words), () => choose(words))),
      ...(this.awaited ? [button("Type an answer", type)] : []),
    ]);
  }

  #showReply(exchange, question) {
    if (exchange?.outcome) this.#replyEnds = Math.min(this.#replyEnds, Date.now() + REPLY_LASTS);
    const isShown = exchange && Date.now() < this.#replyEnds && exchange.reply !== question?.text;
    $("reply").className = `live ${exchange?.outcome ?? ""}`;
    const text = isShown ? sentence(exchange.reply || (exchange.stages.at(-1) ?? "…")) : "";
    fill($("reply"), text, () => (text ? [text] : []));
  }
}
