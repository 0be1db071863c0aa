// The drawing pad's canvas. Pointer events cover mouse, pen and touch alike.
const SIDE = 240;

function render({ model, el }) {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = SIDE;
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", "Drawing pad: draw one digit here");
  canvas.style.cssText =
    "background: white; outline: 1px solid #888; margin: 2px 12px 2px 2px;" +
    "cursor: crosshair; touch-action: none";
  el.append(canvas);

  const pen = canvas.getContext("2d");
  Object.assign(pen, { lineWidth: 14, lineCap: "round", lineJoin: "round", fillStyle: "white" });
  pen.fillRect(0, 0, SIDE, SIDE);
  let last = null;

  function extend(event) {
    const here = [event.offsetX, event.offsetY];
    pen.beginPath();
    pen.moveTo(...(last ?? here));
    pen.lineTo(...here);
    pen.stroke();
    last = here;
  }

  function send() {
    if (!last) return;
    last = null;
    // Not toBlob, which waits for the page to be idle.
    const png = atob(canvas.toDataURL().split(",")[1]);
    model.set("png", new DataView(Uint8Array.from(png, (c) => c.charCodeAt(0)).buffer));
    model.save_changes();
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    extend(event);
  };
  canvas.onpointermove = (event) => last && event.isPrimary && extend(event);
  canvas.onpointerup = canvas.onpointercancel = send;

  model.on("change:clearings", () => {
    pen.fillRect(0, 0, SIDE, SIDE);
    model.set("png", new DataView(new ArrayBuffer(0)));
    model.save_changes();
  });
}

export default { render };
