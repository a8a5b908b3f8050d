// Work that the server does not have yet, kept in the browser. Students share computers, so a copy
// is encrypted with a key that only its owner's page is given.

import { chacha20 } from "./cipher.js";
import { given, tried } from "./page.js";
import { randomName } from "./requests.js";

const FORMAT = "dojo-draft-1";
const PREFIX = `${FORMAT}:${given.owner}:`;
const NONCE_BYTES = 12;
// Each tab has its own, so that two that are offline do not write over each other.
const OURS = PREFIX + randomName();

const toBytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const KEY = toBytes(given.key);

// Returns whether the copy was kept.
export function keepCopy(copy) {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const plain = new TextEncoder().encode(JSON.stringify({ ...copy, at: Date.now() }));
  return tried(() => {
    localStorage.setItem(OURS, `${toBase64(nonce)}.${toBase64(chacha20(KEY, nonce, plain))}`);
    return true;
  });
}

export function dropCopy(name = OURS) {
  tried(() => localStorage.removeItem(name));
}

// What this student's earlier pages left, newest first.
export function copiesLeft() {
  const names = (tried(() => Object.keys(localStorage)) || []).filter((name) => name.startsWith(PREFIX));
  return names.map((name) => tried(() => read(name))).filter(Boolean).sort((one, other) => other.at - one.at);
}

function read(name) {
  const [nonce, sealed] = localStorage.getItem(name).split(".").map(toBytes);
  return { ...JSON.parse(new TextDecoder().decode(chacha20(KEY, nonce, sealed))), name };
}
