// What ipywidgets leaves out of a widget: names and values for a screen reader, and Ctrl+S.
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes))
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

function describe(root, alt) {
  const all = (selector) => root.querySelectorAll(selector);
  const words = (element, selector) => element.querySelector(selector)?.textContent ?? "";
  // A slider counts its positions from 0. Its readout has the value that the position stands for.
  for (const handle of all(".noUi-handle, .ui-slider-handle")) {
    const slider = handle.closest(".widget-slider");
    const [name, value] = [words(slider, "label"), words(slider, ".widget-readout")];
    set(handle, { role: "slider", "aria-label": name, "aria-valuetext": value });
  }
  for (const menu of all(".widget-toggle-buttons"))
    set(menu, { role: "group", "aria-label": words(menu, "label") });
  for (const button of all(".widget-toggle-button"))
    set(button, { "aria-pressed": String(button.classList.contains("mod-active")) });
  for (const note of all(".nn-note")) set(note, { role: "status" });
  for (const image of all("img.widget-image")) set(image, { alt });
}

// A text box keeps every key to itself, so this one is passed on from outside the box.
function passOnSave(event) {
  const saves = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s";
  if (!saves || !event.target.matches("input")) return;
  event.preventDefault();
  event.stopPropagation();
  event.currentTarget.dispatchEvent(new KeyboardEvent("keydown", event));
}

function render({ model, el }) {
  el.style.cssText = "width: 1px; height: 1px; margin: 0";
  const root = () => el.closest(".nn-live");
  const update = () => root() && describe(root(), model.get("alt"));
  const changes = new MutationObserver(update);
  // `el` is not in the page yet. It gets its size when it arrives there.
  const arrival = new ResizeObserver(() => {
    if (!root()) return;
    const attributeFilter = ["class", "aria-valuetext"];
    changes.observe(root(), { subtree: true, childList: true, attributeFilter });
    root().addEventListener("keydown", passOnSave, { capture: true });
    update();
  });
  arrival.observe(el);
  return () => [arrival, changes].forEach((observer) => observer.disconnect());
}

export default { render };
