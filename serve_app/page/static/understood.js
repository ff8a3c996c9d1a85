// What the server read in the conversation: titles with their stance, and wishes.

import { copy, element } from "./dom.js";

const MOST_ALTERNATIVES = 2;
// A yes or a no, or any bare number, means nothing without its column.
const BARE = /^(yes|no|y|n|true|false|[\d.]+)$/;
const KINDS = {
  liked: { label: "Liked", icon: "liked", tone: "for" },
  disliked: { label: "Disliked", icon: "refused", tone: "against" },
  neutral: { label: "Named", icon: "named", tone: "plain" },
  wanted: { label: "Wants", icon: "wanted", tone: "for" },
  refused: { label: "Avoids", icon: "refused", tone: "against" },
};

/**
 * Chips for the titles that the last message named or judged. Also for the wishes that stand,
 * if they have changed since the `earlier` answer or have shaped a recommendation.
 */
export function chips(ranking, messages, earlier) {
  const identity = ({ id, message, stance }) => JSON.stringify([id, message, stance]);
  const known = new Set(earlier?.mentions.map(identity));
  const titles = new Map();
  for (const mention of ranking.mentions) {
    const judged = mention.stance !== "neutral";
    const named = mention.message === messages.length - 1 && !titles.has(mention.id);
    if (named || (judged && !known.has(identity(mention)))) titles.set(mention.id, mention);
  }
  const same = JSON.stringify(ranking.constraints) === JSON.stringify(earlier?.constraints);
  const wishes = same && ranking.type !== "recommendation" ? [] : ranking.constraints;
  const spell = speller(ranking.items, messages);
  return [
    ...[...titles.values()].map(({ stance, title }) => chip(stance, title)),
    ...wishes.map((wish) =>
      chip(wish.wanted ? "wanted" : "refused", wish.value ? values(wish, spell) : range(wish)),
    ),
  ];
}

/** The text as nodes, with its titles marked. The server counts code points, not UTF-16 units. */
export function marked(text, mentions) {
  const points = [...text];
  const nodes = [];
  let reached = 0;
  for (const { start, end } of mentions) {
    if (start === null || start < reached) continue;
    nodes.push(points.slice(reached, start).join(""));
    nodes.push(element("mark", points.slice(start, end).join("")));
    reached = end;
  }
  return [...nodes, points.slice(reached).join("")];
}

/** A column's name as running text. */
export function label(attribute) {
  return attribute.replaceAll("_", " ");
}

function chip(kind, text) {
  const { label, icon, tone } = KINDS[kind];
  const node = copy("chip", { ".kind": label, bdi: text });
  node.classList.add(tone);
  node.querySelector("use").setAttribute("href", `#i-${icon}`);
  return node;
}

/** "Urban fantasy" goes without saying beside "fantasy". */
function values({ attributes, value, alternatives }, spell) {
  if (BARE.test(value) && !alternatives.length) return `${label(attributes[0])}: ${value}`;
  const all = [value, ...alternatives];
  const covers = (broad, narrow) => broad !== narrow && ` ${narrow} `.includes(` ${broad} `);
  const distinct = all.filter((one) => !all.some((other) => covers(other, one)));
  const shown = distinct.slice(0, 1 + MOST_ALTERNATIVES).map(spell);
  const rest = distinct.length - shown.length;
  return [...shown, ...(rest ? [`${rest} more`] : [])].join(" or ");
}

function range({ attributes: [attribute], min, max }) {
  const year = attribute === "year";
  let span = min === max ? `${min}` : `${min}–${max}`;
  if (max === null) span = `${min} or ${year ? "later" : "more"}`;
  if (min === null) span = `${max} or ${year ? "earlier" : "less"}`;
  return year ? span : `${label(attribute)} ${span}`;
}

/** Wishes come case-folded. The items, or else the user's words, have the usual spelling. */
function speller(items, messages) {
  const held = items.flatMap((item) => Object.values(item.attributes).flat());
  const typed = messages.map((message) => message.content).join("\n");
  return (value) => {
    const start = typed.toLowerCase().lastIndexOf(value);
    const spellings = [...held, typed.slice(start, start + value.length)];
    return spellings.find((spelling) => spelling.toLowerCase() === value) ?? value;
  };
}
