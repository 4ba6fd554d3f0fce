// The hold-to-drive buttons. The robot moves only for as long as this keeps saying so.

const PERIOD = 100; // ms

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
    const send = () => link.send({ kind: "hold", way: button.dataset.way, stamp: link.stamp });
    button.classList.add("held");
    timer = setInterval(send, PERIOD);
    send();
  }

  for (const button of pad.children) {
    button.onpointerdown = (event) => {
      button.focus();
      if (event.button === 0) hold(button);
    };
    button.onkeydown = (event) => {
      if (!event.repeat && [" ", "Enter"].includes(event.key)) hold(button);
    };
    button.onpointerleave = button.onkeyup = button.onblur = lift;
    button.oncontextmenu = (event) => event.preventDefault();
  }
  for (const event of ["pointerup", "pointercancel", "blur"]) window.addEventListener(event, lift);
  return lift;
}
