// A widget holds one frame for each combination of its controls. The last control counts fastest.
for (const data of document.querySelectorAll(".widget > script")) {
  const widget = data.parentElement;
  const frames = JSON.parse(data.textContent);
  const controls = [...widget.querySelectorAll(".control")];

  function show() {
    let index = 0;
    for (const control of controls) {
      const input = control.querySelector("input, select");
      const readout = control.querySelector("[data-texts]");
      const texts = JSON.parse(readout.dataset.texts);
      readout.textContent = texts[input.value];
      if (input.type === "range") input.setAttribute("aria-valuetext", texts[input.value]);
      index = index * texts.length + Number(input.value);
    }
    widget.querySelector("img").src = `data:image/webp;base64,${frames[index][0]}`;
    widget.querySelector(".nn-caption").innerHTML = frames[index][1];
  }

  for (const button of widget.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      button.closest(".control").querySelector("input").valueAsNumber += Number(button.value);
      show();
    });
  }
  widget.addEventListener("input", show);
  widget.classList.add("working");
  show();
}

// What scrolls sideways must be in reach of the keyboard. The rest would be needless tab stops.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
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
