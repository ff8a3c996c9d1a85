// The empty page: starter prompts, or a place for facts if the bundle has no catalogue.

import { opening } from "./api.js";
import { takeFocus } from "./composer.js";
import { byId, copy, fill, notice } from "./dom.js";
import { askForKey } from "./key.js";

let loaded = false;

/** Does nothing once it has succeeded. `ask` sends a message. */
export async function loadWelcome(ask) {
  if (loaded) return;
  const again = () => {
    takeFocus(byId("welcome"));
    loadWelcome(ask);
  };
  try {
    show(await opening(), ask);
    loaded = true;
    byId("welcome-problem").replaceChildren();
  } catch ({ title, message, status }) {
    const locked = status === 401;
    const actions = locked ? { "Enter the key": () => askForKey(again) } : { "Try again": again };
    const node = notice(title, message, actions);
    node.classList.add("problem");
    byId("welcome-problem").replaceChildren(node);
  }
}

function show({ prompts, recommends }, ask) {
  for (const part of document.querySelectorAll("[data-mode]")) {
    part.hidden = part.dataset.mode !== (recommends ? "catalogue" : "knowledge");
  }
  const starters = prompts.map((prompt) => {
    const node = copy("starter", { span: prompt });
    node.querySelector("button").addEventListener("click", () => ask(prompt));
    return node;
  });
  fill(byId("starters"), starters);
}
