// The page is a client of LibreTranslate's protocol. All that a user or the server says enters it
// as text, and never as markup. Its addresses are relative, so a proxy may serve it under any path.

const byId = (id) => document.getElementById(id);
const [source, target, text, translation] = ["source", "target", "text", "translation"].map(byId);
const mostWarnings = 20;

let languages, settings;
/** The language that the server found in the text, if it was asked to. */
let detected;
/** Aborting the request for an outdated text makes the server drop its work. */
let pending;

function element(tag, content, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: content }, properties);
}

async function call(path, options = {}) {
  const key = byId("key").value.trim();
  if (key) options.body?.append("api_key", key);
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
  });
  const body = await response.json().catch(() => ({ error: `Status ${response.status}` }));
  if (body.error) throw new Error(body.error);
  return body;
}

function showWarnings(list, warnings = []) {
  const lines = warnings
    .slice(0, mostWarnings)
    .map(({ line, message }) => `Warning${line ? `, line ${line}` : ""}: ${message}`);
  if (warnings.length > mostWarnings) lines.push(`${warnings.length - mostWarnings} more warnings`);
  list.replaceChildren(...lines.map((line) => element("li", line)));
}

function showError(list, error) {
  list.replaceChildren(element("li", `Error: ${error.message}`, { className: "error" }));
}

// ---- Languages ----

const languageOf = (code) => languages.find((language) => language.code === code);
const sourceCode = () => (source.value === "auto" ? detected : source.value);

function fill(select, choices, wanted) {
  select.replaceChildren(...choices.map(({ name, code }) => new Option(name, code)));
  if (choices.some(({ code }) => code === wanted)) select.value = wanted;
}

function listTargets(wanted) {
  const from = source.value === "auto" ? languages : [languageOf(source.value)];
  const reached = new Set(from.flatMap(({ targets }) => targets));
  fill(target, languages.filter(({ code }) => reached.has(code)), wanted);
}

function swap() {
  const from = sourceCode();
  source.value = target.value;
  listTargets(from);
  text.value = translation.textContent || text.value;
  translateText();
}

// ---- Text ----

function show({ translatedText = "", detectedLanguage, warnings }) {
  detected = detectedLanguage?.language;
  const name = languageOf(detected)?.name;
  source.options[0].text = name ? `${name} (detected)` : "Detect language";
  translation.textContent = translatedText;
  translation.lang = target.value;
  translation.ariaBusy = "false";
  byId("swap").disabled = !languageOf(target.value).targets.includes(sourceCode());
  Object.assign(byId("copy"), { disabled: !translatedText, textContent: "Copy" });
  showWarnings(byId("notes"), warnings);
}

async function translateText(delay = 0) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  if (!text.value.trim()) return show({});
  translation.ariaBusy = "true";
  await new Promise((resolve) => setTimeout(resolve, delay));
  try {
    const body = new URLSearchParams({ q: text.value, source: source.value, target: target.value });
    const answer = await call("translate", { method: "POST", body, signal });
    if (!signal.aborted) show(answer);
  } catch (error) {
    if (signal.aborted) return;
    show({});
    showError(byId("notes"), error);
  }
}

/** navigator.clipboard exists only for HTTPS and for loopback, and this works anywhere. */
function copy() {
  getSelection().selectAllChildren(translation);
  if (document.execCommand("copy")) byId("copy").textContent = "Copied";
}

// ---- Files ----

async function translateFile(file) {
  const title = element("span", `Translating ${file.name}…`);
  const notes = element("ul", "", { className: "notes" });
  const entry = element("li", "");
  entry.append(title, notes);
  byId("files").prepend(entry);
  try {
    if (file.size > settings.bodyLimit)
      throw new Error(`A file may have at most ${settings.bodyLimit / 1e6} MB.`);
    const body = new FormData();
    body.append("source", source.value);
    body.append("target", target.value);
    body.append("file", file);
    const into = languageOf(target.value).name;
    const answer = await call("translate_file", { method: "POST", body });
    // The page keeps its own copy, so that the link outlasts the server's.
    const key = answer.translatedFileUrl.split("/").pop();
    const download = await fetch(`download_file/${key}`);
    if (!download.ok) throw new Error((await download.json()).error);
    const name = decodeURIComponent(key.slice(key.indexOf(".") + 1));
    const href = URL.createObjectURL(await download.blob());
    title.replaceChildren(`${file.name} in ${into}: `, element("a", name, { href, download: name }));
    showWarnings(notes, answer.warnings);
  } catch (error) {
    title.textContent = file.name;
    showError(notes, error);
  }
}

async function translateFiles(files) {
  for (const file of [...files]) await translateFile(file);
}

/** A file may be dropped anywhere on the page. Dragged text is left to the browser. */
function onFileDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") translateFiles(event.dataTransfer.files);
}

// ---- Start ----

async function start() {
  [languages, settings] = await Promise.all([call("languages"), call("frontend/settings")]);
  languages.sort((a, b) => a.name.localeCompare(b.name));
  const sources = languages.filter(({ targets }) => targets.length > 0);
  const initial = sources.length > 1 ? "auto" : sources[0].code;
  fill(source, [{ code: "auto", name: "Detect language" }, ...sources], initial);
  listTargets(settings.language.target.code);
  byId("key-field").hidden = !settings.keyRequired;
  byId("file").accept = settings.supportedFilesFormat.join();
  byId("formats").textContent =
    `${settings.supportedFilesFormat.join(" ")} (up to ${settings.bodyLimit / 1e6} MB)`;

  text.oninput = byId("key").oninput = () => translateText(settings.frontendTimeout);
  target.onchange = () => translateText();
  source.onchange = () => {
    listTargets(target.value);
    translateText();
  };
  byId("swap").onclick = swap;
  byId("copy").onclick = copy;
  byId("choose").onclick = () => byId("file").click();
  byId("file").onchange = ({ target: input }) => {
    translateFiles(input.files);
    input.value = "";
  };
  document.ondragover = document.ondragleave = document.ondrop = onFileDrag;
  translateText();
}

start().catch((error) => showError(byId("notes"), error));
