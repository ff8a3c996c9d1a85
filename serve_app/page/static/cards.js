// A card for each item, and the facts that a reply rests on.

import { copy, element } from "./dom.js";
import { label } from "./understood.js";

// The first card is large, and the rest are small.
const LARGE = { attributes: 6, values: 4 };
const SMALL = { attributes: 2, values: 3 };

/** `ask` sends a message, with the ids of the items that it names. */
export function cards({ items, constraints }, ask) {
  const wished = constraints.filter((wish) => wish.wanted);
  const wantedOf = (attribute) => (value) =>
    wished.some(
      (wish) =>
        wish.attributes.includes(attribute) &&
        [wish.value, ...wish.alternatives].includes(value.toLowerCase()),
    );
  const ranged = constraints.flatMap((wish) => (wish.value === null ? wish.attributes : []));
  return items.map((item, rank) => {
    const node = copy("card", {
      ".cover": item.title.replace(/^(the|an?) /i, "").match(/[\p{L}\p{N}]/u)?.[0] ?? "",
      ".title": item.title,
      ".year": item.year ?? "",
    });
    node.style.setProperty("--hue", hue(item.title));
    node.querySelector("dl").append(...attributes(item, rank ? SMALL : LARGE, wantedOf, ranged));
    const button = node.querySelector("button");
    button.setAttribute("aria-label", `${button.textContent}: ${item.title}`);
    button.addEventListener("click", () => ask(`Show me something like ${name(item)}.`, [item.id]));
    return node;
  });
}

/** One from the catalogue names its item. One of the user's gets its place in their list. */
export function facts({ knowledge }) {
  return knowledge.map(({ text, source, index }) =>
    copy("fact", { bdi: text, ".source": source === "request" ? `your fact ${index + 1}` : "" }),
  );
}

/** A value that the user asked for is marked. Its row is always shown, and so is a range's. */
function attributes(item, most, wantedOf, ranged) {
  const filled = Object.entries(item.attributes).filter(([, values]) => values.length);
  const asked = ([key, values]) => ranged.includes(key) || values.some(wantedOf(key));
  const rows = foremost(filled, Math.max(most.attributes, filled.filter(asked).length), asked);
  return rows.map(([attribute, values]) => {
    const isWanted = wantedOf(attribute);
    const row = copy("attribute", { dt: label(attribute) });
    const shown = foremost(values, most.values, isWanted).map((value) => {
      const node = element("bdi", value);
      node.classList.toggle("wanted", isWanted(value));
      return node;
    });
    const rest = values.length - shown.length;
    row.querySelector("dd").append(...shown.flatMap((node, n) => (n ? [", ", node] : node)));
    if (rest) row.querySelector("dd").append(` and ${rest} more`);
    return row;
  });
}

/** At most `count` entries, in their order, with those that are `preferred` kept first. */
function foremost(entries, count, preferred) {
  const kept = [...entries].sort((a, b) => preferred(b) - preferred(a)).slice(0, count);
  return entries.filter((entry) => kept.includes(entry));
}

function name({ title, year }) {
  return year === null ? title : `${title} (${year})`;
}

/** A catalogue has no pictures, so each title gets a colour of its own. */
function hue(title) {
  return [...title].reduce((sum, character) => (sum * 31 + character.codePointAt(0)) % 359, 7);
}
