// Runs Python away from the page, so that no answer can freeze it.
// The first message brings the runtime and the lesson. Each later one asks for a check.
let page;

async function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function start({ runtime, lesson }) {
  const files = {};
  for (const name in runtime) files[name] = await unpacked(runtime[name]);
  const text = (name) => new TextDecoder().decode(files[name]);
  const module = (name) => import(`data:text/javascript,${encodeURIComponent(text(name))}`);

  // Pyodide fetches its own files, and from a folder nothing can be fetched.
  self.fetch = async (address) => {
    const name = String(address).split("/").pop();
    const type = name.endsWith(".wasm") ? "application/wasm" : "application/octet-stream";
    return new Response(files[name], { headers: { "Content-Type": type } });
  };
  const { loadPyodide } = await module("pyodide.mjs");
  const python = await loadPyodide({
    indexURL: "https://runtime.invalid/",
    createPyodideModule: (await module("pyodide.asm.mjs")).default,
    lockFileContents: text("pyodide-lock.json"),
    stdin: () => null, // nothing can be typed to input()
  });
  const extractDir = python.runPython("import sysconfig; sysconfig.get_path('purelib')");
  python.unpackArchive(files["packages.zip"], "zip", { extractDir });

  // Python looks at this "buffer" as it runs, and takes a 2 there for Ctrl+C.
  let alarm = Infinity;
  python.setInterruptBuffer({
    get 0() {
      if (performance.now() < alarm) return 0;
      alarm = performance.now() + 1000; // again, in case Python has no room on its stack to answer
      return 2;
    },
    set 0(_) {},
  });
  const setAlarm = (seconds) => {
    alarm = seconds ? performance.now() + 1000 * seconds : Infinity;
    postMessage({}); // the page hears that Python is still in control
  };
  const show = (interim) => postMessage({ interim });
  page = python.pyimport("nncourse.course.handouts.live.inside").Page(lesson, setAlarm, show);
}

onmessage = async ({ data }) => {
  try {
    postMessage({ done: true, reply: page ? JSON.parse(page.check(data)) : await start(data) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
