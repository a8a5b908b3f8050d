// Every request that the workbench makes.

import { find, given, words } from "./page.js";

// A run may wait for its turn. A draft that is not answered soon is better sent again.
const PATIENCE_MS = 150_000, DRAFT_PATIENCE_MS = 10_000, SLOW_BYTES_A_MS = 10;
const MAX_BYTES_WHILE_LEAVING = 60_000; // browsers finish a request for a closed page only if it is small

let token = find("meta[name=csrf-token]").content;

// `kind` is the server's code for it, or "offline".
export class Failure extends Error {
  constructor(kind, message, mayPass) {
    super(message);
    Object.assign(this, { kind, mayPass });
  }
}

// GET an address, or POST a body to it.
export async function request(address, body) {
  try {
    return await send(address, body);
  } catch (failure) {
    // Signing in again, in another tab, ends the token that this page came with.
    if (failure.kind !== "invalid" || !body) throw failure;
    const refused = token;
    token = (await send(given.urls.draft)).token;
    if (token === refused) throw failure;
    return send(address, body);
  }
}

async function send(address, body) {
  const content = body && new Blob([JSON.stringify(body)], { type: "application/json" });
  const patience = address === given.urls.draft && body ? DRAFT_PATIENCE_MS : PATIENCE_MS;
  let response, answer;
  try {
    response = await fetch(address, {
      method: body ? "POST" : "GET",
      headers: { Accept: "application/json", "X-CSRFToken": token, "Dojo-Owner": given.owner },
      body: content,
      keepalive: document.hidden && content?.size < MAX_BYTES_WHILE_LEAVING,
      signal: AbortSignal.timeout(patience + Math.ceil((content?.size ?? 0) / SLOW_BYTES_A_MS)),
    });
    answer = await response.json();
  } catch {
    // What is not JSON comes from a proxy, or from a network's own sign-in page.
    if (response?.status === 413) throw new Failure("too-large", words("tooLarge"), false);
    throw new Failure("offline", words("offline"), true);
  }
  if (response.ok) return answer;
  const mayPass = response.status >= 500 || [401, 429].includes(response.status);
  throw new Failure(answer.error, `${answer.message} ${answer.next_step}`.trim(), mayPass);
}

export function randomName() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((number) => number.toString(16).padStart(8, "0")).join("");
}
