// What the server has room for in one version of the work.

import { given } from "./page.js";

export const bytesIn = (text) => new TextEncoder().encode(text).length;

export function fits(files) {
  const sizes = Object.values(files).map(bytesIn);
  return Math.max(...sizes) <= given.maxBytes && sizes.reduce((sum, size) => sum + size, 0) <= given.maxWorkBytes;
}

// These files, but each that there is no room for as it was last saved.
export function storable(files, saved) {
  if (fits(files)) return files;
  const withFile = (kept, [name, text]) => (fits({ ...kept, [name]: text }) ? { ...kept, [name]: text } : kept);
  return Object.entries(files).reduce(withFile, saved);
}
