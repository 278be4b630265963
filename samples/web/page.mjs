// The page's side. The worker has at most one text at a time, and is then given the newest, so
// translations never pile up behind fast typing.

const [source, target, pair, loading, status, warnings] = [
  "source",
  "target",
  "pair",
  "loading",
  "status",
  "warnings",
].map((id) => document.getElementById(id));

const worker = new Worker(new URL("worker.mjs", import.meta.url), { type: "module" });
let isBusy = true;
let isStale = true;

function request() {
  if (isBusy || !isStale) return;
  isBusy = true;
  isStale = false;
  target.ariaBusy = "true";
  worker.postMessage({ text: source.value, pair: pair.value || undefined });
}

function finish(message) {
  status.textContent = message;
  target.ariaBusy = "false";
  isBusy = false;
  request();
}

function listItem({ line, message }) {
  return Object.assign(document.createElement("li"), { textContent: `Line ${line}: ${message}` });
}

const handlers = {
  progress({ loaded, total }) {
    loading.value = loaded / total;
    status.textContent = `Loading the model: ${Math.round(loaded / 1e6)} of ${Math.round(total / 1e6)} MB`;
  },
  ready({ pairs }) {
    loading.hidden = true;
    pair.replaceChildren(...pairs.map((name) => new Option(name)));
    pair.hidden = pairs.length === 0;
    finish("");
  },
  translated(result) {
    target.value = result.text;
    target.lang = pair.value.split("-")[1] ?? "";
    warnings.replaceChildren(...result.warnings.map(listItem));
    finish(result.text ? `Translated on this device in ${result.milliseconds} ms.` : "Ready.");
  },
  failed({ message }) {
    target.value = "";
    warnings.replaceChildren();
    finish(message);
  },
  unavailable({ message }) {
    loading.hidden = true;
    status.textContent = message;
  },
};

worker.onmessage = ({ data }) => handlers[data.kind](data);
worker.onerror = () =>
  handlers.unavailable({ message: "Cannot start. Has model.mjs been built into this folder?" });

for (const [control, event] of [
  [source, "input"],
  [pair, "change"],
]) {
  control.addEventListener(event, () => {
    isStale = true;
    request();
  });
}
