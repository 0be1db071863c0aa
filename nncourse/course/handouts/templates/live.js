// Gives each exercise an editor and a Check button. The checker itself is Python, in worker.js.
const lessonText = document.getElementById("live-lesson").textContent;
const lesson = JSON.parse(lessonText);
// Seconds of silence after which the worker is ended. While it checks, it speaks every second,
// unless an answer has caught Python's own interrupt or is in one very long call to NumPy.
const PATIENCE = { start: 180, check: 15 };
const NO_PYTHON = "Your answers cannot be checked on this page, but you can read it as usual.";

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

// Trouble is shown at the top of the page, and again beside each exercise.
function warn(kind, text) {
  for (const place of document.querySelectorAll(".live-warnings")) {
    if (place.querySelector(`.${kind}`)) continue;
    place.append(Object.assign(document.createElement("p"), { className: kind, textContent: text }));
  }
}

// ---- Answers, kept by the browser

const keyOf = (task) => `nncourse/${lesson.name}/${task.names}/${task.repeat}`;

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    warn("not-kept", "This browser will not keep your answers. Download them before you leave.");
  }
}

function save(task) {
  const record = JSON.stringify({ typed: task.editor.value, passed: task.passed });
  stored((storage) => storage.setItem(keyOf(task), record));
}

function restore(task) {
  const record = stored((storage) => JSON.parse(storage.getItem(keyOf(task))));
  task.editor.value = record?.typed ?? task.stub;
  task.passed = record?.passed ?? false;
  fit(task);
}

// A written answer is kept under its question's words, which stay the same if others are added.
function addWrittenAnswer(place, i) {
  const question = lesson.questions[i];
  const key = `nncourse/${lesson.name}/${question}`;
  place.append(copyOf("live-words"));
  const editor = place.querySelector("textarea");
  const load = () => (editor.value = stored((storage) => storage.getItem(key)) ?? "");
  editor.oninput = () => stored((storage) => storage.setItem(key, editor.value));
  addEventListener("storage", (event) => event.key === key && load());
  load();
  return { question, key, editor };
}

function download() {
  const markdown = (source) => ({ cell_type: "markdown", source, metadata: {} });
  const code = (source, metadata = {}) => (
    { cell_type: "code", source, metadata, outputs: [], execution_count: null }
  );
  const cells = [
    markdown(`# My answers: ${lesson.title}`),
    code("from nncourse.exercises import check, hint, my_answers"),
  ];
  for (const cell of lesson.cells) {
    if (cell.statements) {
      cells.push(code(cell.statements.join("\n")));
    } else if (cell.names.length) {
      const source = `${cell.editor?.value ?? cell.stub}\n\n\n${cell.checks.join("\n")}`;
      cells.push(code(source, { tags: ["exercise"] }));
      // As on the page, a later answer gets this one only if it passes.
      for (const name of cell.functions) cells.push(code(`${name} = my_answers().use("${name}")`));
    }
  }
  // These come last, since `mark` takes all that follows a question for its answer.
  for (const { question, editor } of written) cells.push(markdown(question), markdown(editor.value));
  const kernelspec = { name: "python3", display_name: "Python 3", language: "python" };
  const notebook = { cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 4 };
  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${lesson.name}.ipynb` }).click();
}

function clear() {
  if (!confirm("Delete all the answers on this page from this browser?")) return;
  for (const task of tasks) {
    stored((storage) => storage.removeItem(keyOf(task)));
    restore(task);
    show(task, {});
  }
  for (const { key, editor } of written) {
    stored((storage) => storage.removeItem(key));
    editor.value = "";
  }
}

// ---- Python

let python; // a promise of the worker, once it has started
let queue = Promise.resolve(); // it checks one answer at a time

function ask(worker, message, seconds, showInterim) {
  let timer;
  return new Promise((resolve, reject) => {
    const wait = () => {
      clearTimeout(timer);
      timer = setTimeout(() => reject(new Error(`No reply came in ${seconds} seconds.`)), 1000 * seconds);
    };
    worker.onerror = (event) => reject(new Error(event.message ?? "Its worker did not load."));
    worker.onmessage = ({ data }) => {
      wait();
      if (data.interim) showInterim(data.interim);
      if (data.error) reject(new Error(data.error));
      if (data.done) resolve(data.reply);
    };
    wait();
    worker.postMessage(message);
  })
    .catch((error) => {
      worker.terminate();
      throw error;
    })
    .finally(() => clearTimeout(timer));
}

function loadRuntime() {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: lesson.runtime });
    script.onload = resolve;
    script.onerror = () => reject(new Error(`${lesson.runtime.split("?")[0]} must be beside this page.`));
    document.head.append(script);
  });
}

async function startPython() {
  try {
    if (!window.nncoursePython) await loadRuntime();
    const address = `data:text/javascript,${encodeURIComponent(lesson.worker)}`;
    const worker = new Worker(address, { type: "module" });
    await ask(worker, { runtime: nncoursePython, lesson: lessonText }, PATIENCE.start);
    document.body.classList.add("python-ready");
    return worker;
  } catch (error) {
    giveUp(`Python did not start. ${error.message.trim().split("\n").pop()}`);
  }
}

// The page is a plain handout again, apart from any answers that have been typed.
function giveUp(reason) {
  warn("no-python", `${NO_PYTHON} ${reason}`);
  document.body.classList.add("no-python");
  for (const task of tasks) task.box.classList.toggle("editing", task.editor.value !== task.stub);
}

async function check(task) {
  task.status.textContent = "Starting Python. This takes a few seconds, the first time.";
  const worker = await (python ??= startPython());
  if (!worker) return show(task, {});
  show(task, {});
  task.status.textContent = "Checking.";
  const typed = lesson.cells.map((cell) => cell.editor?.value ?? "");
  const passed = lesson.cells.map((cell) => cell.passed ?? false);
  const index = lesson.cells.indexOf(task);
  let found; // the best verdict so far, which stands if the search for the line has to be ended
  try {
    const reply = await ask(worker, JSON.stringify({ index, typed, passed }), PATIENCE.check, (html) => {
      found = html;
      show(task, { html });
      task.status.textContent = "Looking for the line.";
    });
    show(task, reply);
    if (task.editor.value !== typed[index]) return edited(task);
    task.passed = reply.passed;
    save(task);
  } catch (error) {
    console.error(error);
    show(task, { html: found ?? copyOf("live-stopped").outerHTML });
    document.body.classList.remove("python-ready");
    python = startPython();
  }
}

function requestCheck(task) {
  if (task.waiting) return;
  task.waiting = true;
  task.status.textContent = "Waiting for another check.";
  queue = queue.then(() => check(task)).finally(() => (task.waiting = false));
}

function show(task, { html = "", repair = "" }) {
  task.status.textContent = "";
  task.verdict.innerHTML = html;
  task.verdict.classList.remove("stale");
  task.box.querySelector(".repair")?.remove();
  if (repair) {
    const fold = copyOf("live-repair");
    fold.insertAdjacentHTML("beforeend", repair);
    task.box.insertBefore(fold, task.box.querySelector(".solution"));
  }
  // Where a verdict says to call hint(...), that is a button, and it opens the next hint.
  for (const code of task.verdict.querySelectorAll("p > code")) {
    if (!code.textContent.startsWith("hint(")) continue;
    const button = document.createElement("button");
    code.replaceWith(button);
    button.append(code);
    button.onclick = () => task.box.querySelector("details:not([open], .solution)")?.setAttribute("open", "");
  }
}

// ---- The editor, which is a plain text box

function fit({ editor, box }) {
  const count = editor.value.split("\n").length;
  editor.rows = count + 1;
  box.querySelector(".numbers").textContent = Array.from({ length: count }, (_, i) => i + 1).join("\n");
}

function edited(task) {
  task.passed = false;
  task.verdict.classList.add("stale");
  fit(task);
  save(task);
}

function keys(task) {
  const { editor } = task;
  const type = (text) => document.execCommand("insertText", false, text); // so that Undo works
  let escaped = false;
  return (event) => {
    const leaving = escaped || event.shiftKey;
    escaped = event.key === "Escape";
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey)) {
      requestCheck(task);
    } else if (event.key === "Enter") {
      const line = editor.value.slice(0, editor.selectionStart).split("\n").pop();
      type(`\n${line.match(/^ */)[0]}${line.trimEnd().endsWith(":") ? "    " : ""}`);
    } else if (event.key === "Tab" && !leaving) {
      const { value, selectionStart, selectionEnd } = editor;
      const several = value.slice(selectionStart, selectionEnd).includes("\n");
      if (several) editor.selectionStart = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
      type(value.slice(editor.selectionStart, selectionEnd).replace(/^(?=.)/gm, "    ") || "    ");
    } else {
      return;
    }
    event.preventDefault();
  };
}

function addEditor(task) {
  const parts = copyOf("live-editor");
  task.box.querySelector(".highlight").after(parts);
  task.box.classList.add("editing");
  task.editor = parts.querySelector("textarea");
  task.verdict = parts.querySelector(".verdict");
  task.status = parts.querySelector(".status");
  task.editor.setAttribute("aria-label", `Your answer to ${task.names.join(", ")}`);
  task.editor.oninput = () => edited(task);
  task.editor.onkeydown = keys(task);
  parts.querySelector("button").onclick = () => requestCheck(task);
}

// ---- Start

const boxes = document.querySelectorAll(".stub");
const everyTask = lesson.cells.filter((cell) => cell.names);
everyTask.forEach((task, i) => {
  task.box = boxes[i];
  task.repeat = everyTask.slice(0, i).filter((other) => `${other.names}` === `${task.names}`).length;
});
const able = ["WebAssembly", "Worker", "DecompressionStream"].every((name) => window[name]);
const tasks = able ? everyTask.filter((task) => !task.obstacle) : [];
const written = able ? [...document.querySelectorAll(".written:empty")].map(addWrittenAnswer) : [];

if (able) {
  document.body.classList.add("live");
  for (const { box, obstacle } of everyTask.filter((task) => task.obstacle)) {
    const note = Object.assign(document.createElement("p"), { className: "note", textContent: obstacle });
    box.querySelector(".highlight").after(note);
  }
  tasks.forEach(addEditor);
  stored((storage) => {
    storage.setItem("nncourse/trial", "");
    storage.removeItem("nncourse/trial");
  });
  tasks.forEach(restore);
  // The same page may be open in another tab.
  addEventListener("storage", ({ key }) => tasks.filter((task) => keyOf(task) === key).forEach(restore));
  document.querySelectorAll(".download").forEach((button) => (button.onclick = download));
  document.querySelectorAll(".clear").forEach((button) => (button.onclick = clear));

  // Python is fetched only for a reader who comes near an exercise.
  const near = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) python ??= startPython();
  }, { rootMargin: "1000px" });
  tasks.forEach((task) => near.observe(task.box));
} else {
  giveUp("This browser cannot run Python, which needs WebAssembly. Try a newer one.");
}
