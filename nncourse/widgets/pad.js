// The drawing pad's canvas and buttons. Pointer events cover mouse, pen and touch alike.
const [WIDTH, HEIGHT] = [480, 240];
const PART = 500_000; // bytes in one message

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function render({ model, el }) {
  const canvas = add(el, "canvas", { width: WIDTH, height: HEIGHT });
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", "Drawing pad: draw a digit or a whole number here");
  canvas.style.cssText =
    "display: block; max-width: calc(100% - 4px); margin: 2px 2px 6px;" +
    "background: white; outline: 1px solid #888; cursor: crosshair; touch-action: none";
  const button = (textContent, onclick) =>
    add(el, "button", { className: "jupyter-widgets jupyter-button", textContent, onclick });
  const chooser = add(el, "input", { type: "file", accept: "image/*,.heic,.heif" });
  chooser.style.display = "none"; // Notebook 6's styles would overrule `hidden`

  const pen = canvas.getContext("2d");
  Object.assign(pen, { lineWidth: 12, lineCap: "round", lineJoin: "round", fillStyle: "white" });
  const wipe = () => pen.fillRect(0, 0, WIDTH, HEIGHT);
  wipe();
  let last = null; // where the pen is, while it is down
  let turn = 0; // of the latest action, which overtakes a file that is still being opened

  function send(bytes, drawn = false) {
    let start = 0;
    do {
      const part = bytes.slice(start, start + PART);
      model.send({ kind: "part", start, size: bytes.byteLength, drawn }, undefined, [part]);
    } while ((start += PART) < bytes.byteLength);
  }

  function extend(event) {
    const scale = WIDTH / canvas.clientWidth; // a narrow screen shrinks the canvas
    const here = [event.offsetX * scale, event.offsetY * scale];
    pen.beginPath();
    pen.moveTo(...(last ?? here));
    pen.lineTo(...here);
    pen.stroke();
    last = here;
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    extend(event);
  };
  canvas.onpointermove = (event) => last && event.isPrimary && extend(event);
  canvas.onpointerup = canvas.onpointercancel = () => {
    if (!last) return;
    last = null;
    turn++;
    // Not toBlob, which waits for the page to be idle.
    const png = atob(canvas.toDataURL().split(",")[1]);
    send(Uint8Array.from(png, (c) => c.charCodeAt(0)).buffer, true);
  };

  button("Clear", () => {
    turn++;
    wipe();
    model.send({ kind: "clear" });
  });
  button("Upload a picture", () => chooser.click());
  chooser.onchange = async () => {
    const [file] = chooser.files;
    if (!file) return;
    const mine = ++turn;
    chooser.value = ""; // so that the same file can be chosen again
    wipe();
    if (file.size > model.get("most_bytes")) return model.send({ kind: "part", size: file.size });
    const bytes = await file.arrayBuffer().catch(() => null);
    if (mine !== turn) return;
    if (bytes) send(bytes);
    else model.send({ kind: "unreadable" });
  };
}

export default { render };
