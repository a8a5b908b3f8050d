// ChaCha20, as RFC 8439 gives it. The browser's own ciphers are missing on a plain http address,
// which a classroom's server may well have, and they answer too late for a page that is closing.

const CONSTANT = new TextEncoder().encode("expand 32-byte k");
const QUARTERS = [
  [0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15],
  [0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14],
];

// Encrypts or decrypts, with a key of 32 bytes and a nonce of 12.
export function chacha20(key, nonce, bytes) {
  const state = new Uint32Array(Uint8Array.of(...CONSTANT, ...key, 0, 0, 0, 0, ...nonce).buffer);
  const block = new Uint32Array(16), stream = new Uint8Array(block.buffer);
  const mix = (sum, added, turned, bits) => {
    block[sum] += block[added];
    const mixed = block[turned] ^ block[sum];
    block[turned] = (mixed << bits) | (mixed >>> (32 - bits));
  };
  return bytes.map((byte, at) => {
    if (at % 64 === 0) {
      state[12] = at / 64;
      block.set(state);
      for (let round = 0; round < 10; round++) {
        for (const [a, b, c, d] of QUARTERS) {
          mix(a, b, d, 16);
          mix(c, d, b, 12);
          mix(a, b, d, 8);
          mix(c, d, b, 7);
        }
      }
      state.forEach((word, index) => (block[index] += word));
    }
    return byte ^ stream[at % 64];
  });
}
