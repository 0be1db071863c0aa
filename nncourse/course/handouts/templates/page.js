// A widget holds frames. Each is `at` one value of every control, but not every combination has one.
for (const data of document.querySelectorAll(".widget > script")) {
  const widget = data.parentElement;
  const { images, frames, start } = JSON.parse(data.textContent);
  const controls = widget.querySelectorAll(".control");
  let shown, moving, origin; // a control that is moved back returns to the frame that it left

  function show(frame) {
    shown = frame;
    for (const control of controls) {
      const input = control.querySelector("input, select");
      const readout = control.querySelector("[data-texts]");
      input.value = frame.at[control.dataset.index];
      readout.textContent = JSON.parse(readout.dataset.texts)[input.value];
      if (input.type === "range") input.setAttribute("aria-valuetext", readout.textContent);
    }
    widget.querySelectorAll(".frame > .strips > img").forEach((strip, i) => {
      strip.src = images[frame.images[i]];
    });
    widget.querySelector(".nn-caption").innerHTML = frame.caption;
  }

  function move(control, value) {
    if (control !== moving) [moving, origin] = [control, shown];
    const distance = (frame) => frame.at.filter((place, k) => place !== origin.at[k]).length;
    const fitting = frames.filter((frame) => frame.at[control.dataset.index] === value);
    if (fitting.length) show(fitting.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
  }

  for (const control of controls) {
    const input = control.querySelector("input, select");
    input.addEventListener("input", () => move(control, Number(input.value)));
    for (const button of control.querySelectorAll("button")) {
      button.addEventListener("click", () => move(control, input.valueAsNumber + Number(button.value)));
    }
  }
  widget.classList.add("working");
  show(frames[start]);
}

// A formula that cannot break is set smaller, while it stays legible.
function shrink(formula) {
  for (let size = 100; size >= 70; size -= 5) {
    formula.style.setProperty("--size", size / 100);
    if (formula.scrollWidth <= formula.clientWidth) break;
  }
}

// What still scrolls sideways gets a cue, and must be in reach of the keyboard.
function measure(box) {
  if (box.matches(".formula")) shrink(box);
  if (box.scrollWidth > box.clientWidth + 1) box.tabIndex = 0;
  else box.removeAttribute("tabindex");
}
const overflow = new ResizeObserver((entries) => {
  requestAnimationFrame(() => entries.forEach((entry) => measure(entry.target)));
});
document.fonts.ready.then(() => {
  for (const box of document.querySelectorAll("pre, .formula, .table, .result, .nn-caption")) {
    overflow.observe(box);
  }
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  const refold = () => folded.forEach((details) => (details.open = false));
  addEventListener("afterprint", refold, { once: true });
});
