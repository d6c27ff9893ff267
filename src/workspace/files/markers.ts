export const REDACTION_MARKER = /\[REDACTED:[^\]\n]{1,200}\]/g;

function occurrences(text: string, marker: string): number {
  return text.split(marker).length - 1;
}

/** The redaction markers that a change brings into a file. */
export function addedMarkers(before: string, after: string): string[] {
  const markers = [...new Set(after.match(REDACTION_MARKER))];
  return markers.filter((marker) => occurrences(after, marker) > occurrences(before, marker));
}

/** Whether a marker is how the model saw part of this file, or takes a value's place in an otherwise equal line. */
export function coversContent(marker: string, before: string, after: string, asSeen: string): boolean {
  if (occurrences(asSeen, marker) > occurrences(before, marker)) return true;
  const lines = new Set(after.split(/\r?\n/));
  const gone = before.split(/\r?\n/).filter((line) => !lines.has(line) && !line.match(REDACTION_MARKER));
  return [...lines].some((line) => {
    const [head = "", tail] = line.split(marker);
    if (tail === undefined || !head.trim()) return false;
    return gone.some((old) => old.length > head.length + tail.length && old.startsWith(head) && old.endsWith(tail));
  });
}
