// The WebSocket to the robot. It asks for one state at a time, and tells when none has come.

const PERIOD = 200; // ms between states
const STALE = 2000; // ms after which a state is no longer live
const RETRY = 1000;

export class Link {
  stopCount = -1;
  stamp = 0;
  #socket = null;
  #askedAt = 0;

  constructor(onMessage, onLost) {
    this.onMessage = onMessage;
    this.onLost = onLost;
    this.#connect();
    setInterval(() => this.#tick(), PERIOD);
    // What was shown before the phone slept is old.
    document.addEventListener("visibilitychange", () => this.onLost());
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
    this.#askedAt = 0;
    this.stopCount = -1;
    socket.onclose = () => this.#giveUp(socket);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.kind === "state") {
        if (performance.now() - this.#askedAt > STALE) return this.#giveUp(socket);
        [this.#askedAt, this.stamp, this.stopCount] = [0, message.stamp, message.stop_count];
      }
      this.onMessage(message);
    };
  }

  #tick() {
    if (!this.#socket) return;
    if (this.#askedAt && performance.now() - this.#askedAt > STALE) {
      this.#giveUp(this.#socket);
    } else if (!this.#askedAt && !document.hidden && this.send({ kind: "state", stops: this.stopCount })) {
      this.#askedAt = performance.now();
    }
  }

  #giveUp(socket) {
    socket.onclose = socket.onmessage = this.#socket = null;
    socket.close();
    this.onLost();
    setTimeout(() => this.#connect(), RETRY);
  }
}
