// The calls to the server. Addresses are relative, so that they work under a route prefix.

import { authorization } from "./key.js";

const TITLES = {
  401: "This server needs an API key.",
  413: "That is too much text.",
  422: "The server can’t take this message.",
  503: "The server can’t answer just now.",
};

/** A failure in words for the user. `status` is 0 unless it is the response's. */
export class Problem extends Error {
  constructor(title, detail, status = 0) {
    super(detail);
    Object.assign(this, { title, status });
  }
}

export async function opening() {
  const response = await call("v1/starters");
  return response.json().catch(() => Promise.reject(brokenOff()));
}

/** Calls `on.items` and `on.sentence` as those arrive, and gives the whole answer. */
export async function chat(query, signal, on) {
  const body = JSON.stringify({ ...query, stream: true });
  const response = await call("v1/chat", { method: "POST", body, signal });
  for await (const { name, data } of events(response.body)) {
    signal.throwIfAborted();
    if (name === "done") return data;
    if (name === "error") throw brokenOff(data.error.message);
    on[name]?.(data);
  }
  throw brokenOff();
}

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", ...authorization() };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Problem("Can’t reach the server.", "Check your connection, and that it is running.");
  });
  if (!response.ok) throw await refusal(response, "Authorization" in headers);
  return response;
}

async function refusal(response, sentKey) {
  const { status } = response;
  if (status === 401) {
    return new Problem(sentKey ? "The API key is wrong." : TITLES[401], "", status);
  }
  // A proxy's error may be no JSON.
  const body = await response.json().catch(() => null);
  const detail = body?.error?.message ?? `The status is ${status}.`;
  return new Problem(TITLES[status] ?? "The server did not answer.", detail, status);
}

function brokenOff(detail = "The connection was lost.") {
  return new Problem("The answer broke off.", detail);
}

/** Server-sent events with JSON data. `EventSource` can send neither a body nor a key. */
async function* events(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let name = "";
  let data = "";
  try {
    for (let chunk; !(chunk = await reader.read()).done; ) {
      const lines = (unfinished + chunk.value).split(/\r?\n/);
      unfinished = lines.pop();
      for (const line of lines) {
        if (line.startsWith("event:")) name = line.slice("event:".length).trim();
        if (line.startsWith("data:")) data += line.slice("data:".length);
        if (line) continue;
        if (data) yield { name, data: JSON.parse(data) };
        name = data = "";
      }
    }
  } catch {
    throw brokenOff();
  }
}
