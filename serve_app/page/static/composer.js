// Where the user types: the message, and the facts for a bundle with no catalogue.

import { byId } from "./dom.js";

// Safari ends a composition before its Enter arrives, and marks that key only by this code.
const IME_KEY = 229;

const field = byId("message");
const touch = matchMedia("(pointer: coarse)");

export function listen({ send, stop }) {
  byId("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = field.value.trim();
    if (!text || byId("send").hidden) return;
    write("");
    send(text);
  });
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
    event.preventDefault();
    field.form.requestSubmit();
  });
  byId("stop").addEventListener("click", (event) => {
    // It takes the place of Send, so the second half of a double click lands on it.
    if (event.detail < 2) stop();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !composing(event) && !event.target.closest("dialog")) stop();
  });
}

export function setBusy(busy) {
  const [shown, gone] = (busy ? ["stop", "send"] : ["send", "stop"]).map(byId);
  const focused = document.activeElement === gone;
  shown.hidden = false;
  gone.hidden = true;
  if (focused) takeFocus(shown);
}

/** On a touch screen, where the keyboard would cover the answer, `instead` gets the focus. */
export function takeFocus(instead) {
  (touch.matches ? instead : field)?.focus({ preventScroll: true });
}

/** Puts a message back, ahead of what has been typed since. */
export function restore(text) {
  write(`${text}\n${field.value}`.trim());
  field.focus();
}

export function knowledge() {
  return byId("knowledge").value.split("\n").map((line) => line.trim()).filter(Boolean);
}

function composing(event) {
  return event.isComposing || event.keyCode === IME_KEY;
}

function write(text) {
  field.value = text;
  fit();
}

function fit() {
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight}px`;
}

field.addEventListener("input", fit);
byId("knowledge").addEventListener("input", () => {
  byId("note-count").textContent = knowledge().length || "";
});
// iOS lays its keyboard over the page, where other browsers shrink the page.
visualViewport.addEventListener("resize", () => {
  if (visualViewport.scale > 1.01) return;
  document.body.style.height = `${visualViewport.height}px`;
  scrollTo(0, 0);
});
