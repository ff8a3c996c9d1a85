// Text enters the page only as text nodes. The Content-Security-Policy refuses any other way.

export const byId = (id) => document.getElementById(id);

/** A copy of a template, with a text for each selector in `texts`. */
export function copy(template, texts = {}) {
  const node = document.importNode(byId(template).content.firstElementChild, true);
  for (const [selector, text] of Object.entries(texts)) {
    node.querySelector(selector).textContent = text;
  }
  return node;
}

export function element(tag, text) {
  const node = document.createElement(tag);
  node.textContent = text;
  return node;
}

/** Fills the list that `section` is or holds, and hides a section with nothing in it. */
export function fill(section, entries) {
  (section.querySelector("ul") ?? section).replaceChildren(...entries);
  section.hidden = !entries.length;
}

/** A message with a button for each of `actions`, which maps labels to functions. */
export function notice(title, detail, actions) {
  const node = copy("notice", { strong: title, span: detail });
  for (const [label, act] of Object.entries(actions)) {
    const button = element("button", label);
    button.addEventListener("click", () => act());
    node.querySelector(".actions").append(button);
  }
  return node;
}
