// The WebSocket to the robot. It asks for one state at a time, and tells when none has come.

const PERIOD = 200; // ms between states
const STALE = 2000; // ms after which a state is no longer live
const RETRY = 1000;
const FRESH = 1000; // ms that a state may be old, for the robot to heed a held button
const SLOW_FOR = 3000;

export class Link {
  stamp = 0;
  #socket = null;
  #askedAt = 0;
  #lastStop = 0;
  #slowUntil = 0;
  #refusal = [];

  constructor(onMessage, onLost) {
    this.onMessage = onMessage;
    this.onLost = onLost;
    this.#connect();
    setInterval(() => this.#tick(), PERIOD);
    // What was shown before the phone slept is old.
    document.addEventListener("visibilitychange", () => this.onLost(...this.#refusal));
  }

  get isSlow() {
    return performance.now() < this.#slowUntil;
  }

  send(message) {
    const isOpen = this.#socket?.readyState === WebSocket.OPEN;
    if (isOpen) this.#socket.send(JSON.stringify(message));
    return isOpen;
  }

  #connect() {
    const address = new URL("socket", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(address));
    this.#askedAt = this.#lastStop = 0;
    socket.onclose = () => {
      this.#giveUp(socket);
      this.#askWhy();
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.kind === "state") {
        const trip = performance.now() - this.#askedAt;
        if (trip > STALE) return this.#giveUp(socket);
        // A button is held on this state until the next has come, and then has its own way to go.
        if (trip - 1000 * message.took + PERIOD + trip > FRESH) this.#slowUntil = performance.now() + SLOW_FOR;
        [this.#askedAt, this.stamp, this.#refusal] = [0, message.stamp, []];
        this.#lastStop = message.stops?.at(-1)?.number ?? this.#lastStop;
      }
      this.onMessage(message);
    };
  }

  #tick() {
    if (!this.#socket) return;
    if (this.#askedAt && performance.now() - this.#askedAt > STALE) {
      this.#giveUp(this.#socket);
    } else if (!this.#askedAt && !document.hidden && this.send({ kind: "state", stops: this.#lastStop })) {
      this.#askedAt = performance.now();
    }
  }

  // A browser does not tell why a socket was refused, but it does for the page.
  async #askWhy() {
    const answer = await fetch(location.href).catch(() => null);
    if (answer?.status === 403) this.onLost(...(this.#refusal = [await answer.text(), "Refused"]));
  }

  #giveUp(socket) {
    socket.onclose = socket.onmessage = this.#socket = null;
    socket.close();
    this.onLost(...this.#refusal);
    setTimeout(() => this.#connect(), RETRY);
  }
}
