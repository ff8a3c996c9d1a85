// The conversation. The server keeps none of it, so each request carries all of it.

import { chat } from "./api.js";
import * as composer from "./composer.js";
import { byId, notice } from "./dom.js";
import { askForKey } from "./key.js";
import { Turn } from "./turn.js";
import { loadWelcome } from "./welcome.js";

const CARDS = 4;

const turns = [];
/** The request that is being answered, if any. */
let pending = null;

/** `items` has the ids that the message names, where those are certain. */
async function ask(content, items) {
  stop();
  const earlier = turns.findLast((turn) => turn.answer && !turn.failed)?.answer;
  const turn = new Turn({ role: "user", content, items });
  add(turn);
  const messages = turns.flatMap((each) => each.messages);
  const knowledge = composer.knowledge();
  if (knowledge.length) byId("notes").open = false;
  const request = new AbortController();
  setPending(request);
  announce("Answering.");
  try {
    const answer = await chat({ messages, knowledge, k: CARDS }, request.signal, {
      items: (ranking) => turn.showRanking(ranking, messages, earlier, ask),
      sentence: ({ text }) => turn.showSentence(text),
    });
    turn.showAnswer(answer);
    announce(answer.reply);
    loadWelcome(ask);
  } catch (problem) {
    if (request.signal.aborted) return;
    const title = problem.title ?? "The page failed.";
    turn.showNotice(notice(title, problem.message, remedies(problem.status)), true);
    announce("");
  }
  setPending(null);
}

function remedies(status) {
  if (status === 401) return { "Enter the key": () => askForKey(keySaved) };
  if (status === 413 || status === 422) return { "Edit it": edit, "Try again": retry };
  return { "Try again": retry };
}

function stop() {
  if (!pending) return;
  pending.abort();
  setPending(null);
  announce("");
  turns.at(-1).showNotice(notice("", "Stopped.", { "Try again": retry }), false);
}

function retry() {
  const { content, items } = takeBack();
  ask(content, items);
}

function edit() {
  composer.restore(takeBack().content);
}

function startOver() {
  stop();
  while (turns.length) takeBack();
  announce("Started over.");
  composer.takeFocus(byId("welcome"));
}

function keySaved() {
  loadWelcome(ask);
  if (turns.at(-1)?.failed) retry();
  else composer.takeFocus();
}

function add(turn) {
  turns.at(-1)?.retire();
  turns.push(turn);
  byId("turns").append(turn.node);
  showWelcomeIfEmpty();
  composer.takeFocus(turn.node);
  turn.reveal();
}

/** Removes the last turn, and gives its message. */
function takeBack() {
  const turn = turns.pop();
  turn.node.remove();
  showWelcomeIfEmpty();
  return turn.message;
}

function showWelcomeIfEmpty() {
  byId("welcome").hidden = turns.length > 0;
  byId("restart").hidden = turns.length === 0;
}

function setPending(request) {
  pending = request;
  composer.setBusy(request !== null);
}

/** A screen reader hears a reply once and whole, and not again at each sentence. */
function announce(text) {
  byId("announcer").textContent = text;
}

composer.listen({ send: ask, stop });
composer.takeFocus();
byId("restart").addEventListener("click", startOver);
byId("open-key").addEventListener("click", () => askForKey(keySaved));
loadWelcome(ask);
