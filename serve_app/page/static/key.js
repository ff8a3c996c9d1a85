// The API key and its dialog. The key lasts as long as the tab, and travels only in a header.

import { byId } from "./dom.js";

const NAME = `crs key ${location.pathname}`;
const dialog = byId("key-dialog");
const field = byId("key");
let key = stored((storage) => storage.getItem(NAME)) ?? "";
let onSaved;

/** Opens the dialog, and calls `then` if the user saves a key. */
export function askForKey(then) {
  onSaved = then;
  field.value = key;
  dialog.showModal();
  field.select();
}

export function authorization() {
  // A header holds bytes, and the server compares those of UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(key));
  return key ? { Authorization: `Bearer ${bytes}` } : {};
}

/** A browser may forbid storage. The key then lasts until the page is reloaded. */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  key = field.value.trim();
  stored((storage) => storage.setItem(NAME, key));
  dialog.close();
  onSaved();
});
byId("cancel-key").addEventListener("click", () => dialog.close());
