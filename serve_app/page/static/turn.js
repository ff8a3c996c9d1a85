// One exchange on the page: the user's message, and the answer as far as it has come.

import { cards, facts } from "./cards.js";
import { copy, element, fill } from "./dom.js";
import { chips, marked } from "./understood.js";

export class Turn {
  /** The server's ranking, then its whole answer. */
  answer = null;
  reply = "";
  failed = false;

  constructor(message) {
    this.message = message;
    this.node = copy("turn", { ".said": message.content });
    this.node.setAttribute("aria-busy", "true");
  }

  /** What it adds to the conversation. A message that failed might fail every later one too. */
  get messages() {
    if (this.failed) return [];
    if (!this.reply) return [this.message];
    // As `ChatAnswer.as_message`.
    const items = this.offered.slice(0, 1).map((item) => item.id);
    return [this.message, { role: "assistant", content: this.reply, items }];
  }

  /** The server ranks at every turn, but a greeting calls for no cards. */
  get offered() {
    return this.answer?.type === "recommendation" ? this.answer.items : [];
  }

  showRanking(ranking, messages, earlier, ask) {
    this.answer = ranking;
    const own = ranking.mentions.filter((mention) => mention.message === messages.length - 1);
    this.#part("said").replaceChildren(...marked(this.message.content, own));
    fill(this.#part("understood"), chips(ranking, messages, earlier));
    fill(this.#part("cards"), cards({ ...ranking, items: this.offered }, ask));
  }

  showSentence(sentence) {
    const added = this.reply ? ` ${sentence}` : sentence;
    this.reply += added;
    this.#part("reply").append(element("span", added));
  }

  showAnswer(answer) {
    this.answer = answer;
    if (this.reply !== answer.reply) this.#part("reply").textContent = this.reply = answer.reply;
    fill(this.#part("facts"), facts(answer));
    this.node.removeAttribute("aria-busy");
  }

  /** Ends it short of a whole answer. */
  showNotice(notice, failed) {
    this.failed = failed;
    this.node.removeAttribute("aria-busy");
    notice.classList.toggle("problem", failed);
    this.#part("outcome").replaceChildren(notice);
    notice.scrollIntoView({ block: "nearest" });
  }

  /** Only the latest turn can be tried again. */
  retire() {
    const text = this.failed ? "Left out of the conversation." : "";
    this.node.querySelector(".notice .actions")?.replaceChildren(text);
  }

  /** Brings it to the top, or as near as leaves the reply in view. Nothing scrolls after that. */
  reveal() {
    this.node.scrollIntoView({ block: "start" });
    this.#part("reply").scrollIntoView({ block: "nearest" });
  }

  #part(name) {
    return this.node.querySelector(`.${name}`);
  }
}
