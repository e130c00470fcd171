// Talks to the server, and spells the same requests for curl.

import { card, caption, element } from "./dom.js";

// session holds the token, and the id of the model that the page was built for.
export const session = { token: "", model: "" };

const patience = 35_000; // milliseconds; a server gives up after 30 s by default

// A Refusal is an answer with an error's status.
export class Refusal extends Error {
  constructor(status, detail) {
    super(detail || `The server answered with the status ${status}.`);
    this.status = status;
    // isFinal is set if the fault is in the request, so that it is no use to send it again.
    this.isFinal = [400, 413, 415, 422].includes(status);
  }
}

export class ModelChanged extends Error {
  message = "The server now has another model.";
}

// fetchText sends a body, which is text or a file, or else makes a GET request.
export async function fetchText(path, body, signal) {
  const deadline = AbortSignal.timeout(patience);
  const headers = new Headers();
  if (session.token) headers.set("Authorization", `Bearer ${session.token}`);
  if (typeof body === "string") headers.set("Content-Type", "application/json");
  let response, text;
  try {
    const method = body ? "POST" : "GET";
    response = await fetch(path, { method, headers, body, signal: AbortSignal.any([deadline, signal ?? deadline]) });
    text = await response.text();
  } catch {
    throw new Error(deadline.aborted ? "The server did not answer in time." : "The server can't be reached.");
  }
  if (!response.ok) {
    const isProblem = response.headers.get("Content-Type")?.includes("json");
    throw new Refusal(response.status, isProblem && JSON.parse(text).detail);
  }
  if (body && (response.headers.get("Mixden-Model") ?? session.model) !== session.model) throw new ModelChanged();
  return text;
}

export const post = async (path, request, signal) => JSON.parse(await fetchText(path, JSON.stringify(request), signal));

// answersTo maps each value that was asked about to its answer, from the columns whose names have a prefix.
export function answersTo(result, prefix) {
  const entries = Object.entries(result)
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, answer]) => [Number(name.slice(prefix.length)), answer]);
  return new Map(entries.filter(([value]) => !Number.isNaN(value)));
}

// usageCard shows a request as a command. A long one goes in a file.
export function usageCard(path, request) {
  const longest = 4000; // characters
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const body = JSON.stringify(request);
  const words = ["curl", quote(new URL(path, location.href).href)];
  const extras = [];
  if (session.token) {
    words.push('-H "Authorization: Bearer $MIXDEN_TOKEN"');
    extras.push(caption("Set MIXDEN_TOKEN to the token first."));
  }
  if (body.length <= longest) {
    words.push("--json", quote(body));
  } else {
    words.push("--json @request.json");
    extras.push(element("button", { onclick: () => download("request.json", body) }, "Save request.json"));
  }
  return card("usage", "The same from a program", element("pre", {}, words.join(" ")), ...extras);
}

function download(name, text) {
  element("a", { href: URL.createObjectURL(new Blob([text])), download: name }).click();
}
