// The model runs here, so that the page never waits for it.

import { open } from "./model.mjs";

async function translate(translator, { text, pair }) {
  const start = performance.now();
  try {
    const result = await translator.translate(text, { pair });
    const milliseconds = Math.round(performance.now() - start);
    postMessage({ kind: "translated", ...result, milliseconds });
  } catch (error) {
    postMessage({ kind: "failed", message: error.message });
  }
}

open({ onProgress: (loaded, total) => postMessage({ kind: "progress", loaded, total }) }).then(
  (translator) => {
    self.onmessage = ({ data }) => translate(translator, data);
    postMessage({ kind: "ready", pairs: translator.pairs });
  },
  (error) => postMessage({ kind: "unavailable", message: error.message }),
);
