// Stop, which is repeated until the arbiter has confirmed it, and Resume, which must be held.

const REPEAT = 500; // ms
const HOLD = 1000; // ms; the style sheet fills the button in that time

export class Stop {
  #isStopped = false;
  #isLive = false;

  constructor(button, link) {
    this.button = button;
    this.link = link;
    setInterval(() => this.#repeat(), REPEAT);
  }

  // The tap that is still to be confirmed. It outlasts a reload of the page.
  get #tap() {
    return Number(sessionStorage.getItem("stop"));
  }

  press() {
    sessionStorage.setItem("stop", Math.max(Date.now(), this.#tap + 1));
    this.#repeat();
    this.show();
  }

  confirm(tap) {
    if (tap !== this.#tap) return;
    sessionStorage.removeItem("stop");
    this.show(true);
  }

  show(isStopped = this.#isStopped, isLive = this.#isLive) {
    [this.#isStopped, this.#isLive] = [isStopped, isLive];
    this.button.classList.toggle("pending", Boolean(this.#tap));
    this.button.textContent = this.#tap ? "Stop is not confirmed yet…" : isStopped && isLive ? "Stopped" : "Stop";
    return isStopped && !this.#tap;
  }

  #repeat() {
    if (this.#tap) this.link.send({ kind: "stop", tap: this.#tap });
  }
}

// The order names the state in which the hold began, so it ends no stop that came meanwhile.
export function holdToResume(button, link, resume) {
  let timer = null;

  function lift() {
    clearTimeout(timer);
    button.classList.remove("held");
  }

  function hold() {
    const stamp = link.stamp;
    lift();
    button.classList.add("held");
    timer = setTimeout(() => {
      lift();
      if (button.offsetParent && !button.closest(".lost")) resume(stamp);
    }, HOLD);
  }

  button.onpointerdown = (event) => event.button === 0 && hold();
  button.onkeydown = (event) => {
    if (!event.repeat && [" ", "Enter"].includes(event.key)) hold();
  };
  button.onpointerup = button.onpointercancel = button.onpointerleave = button.onkeyup = button.onblur = lift;
  button.oncontextmenu = (event) => event.preventDefault();
}
