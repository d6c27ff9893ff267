export function newToken(): string {
  return crypto.getRandomValues(new Uint8Array(32)).toHex();
}

export function tokenDigest(token: string): string {
  return Bun.SHA256.hash(token, "hex");
}

/** Takes the same time wherever the two differ, and whatever their lengths. */
export function matchesDigest(token: string, digest: string): boolean {
  const [given, wanted] = [Bun.SHA256.hash(token), Uint8Array.fromHex(digest)];
  return given.byteLength === wanted.byteLength && crypto.timingSafeEqual(given, wanted);
}
