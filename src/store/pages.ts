// Reads rows from a database's pages one by one, where SQLite cannot find its way to them. Its own tool for that is not
// part of bun:sqlite. The layout is that of https://sqlite.org/fileformat2.html.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

export const PAGE_BYTES = 4096;

const TABLE_LEAF = 13;
const LEAF_HEADER_BYTES = 8;
const FREE_LIST_AT = 32;
/** How much of a row a leaf holds at most, and at least when the rest goes to further pages. */
const MOST_IN_LEAF = PAGE_BYTES - 35;
const LEAST_IN_LEAF = Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23;
/** By type, up to the texts. */
const VALUE_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

export type Row = (string | number | null)[];

/** A file that is read in pieces. What lies past its end reads as zeros. */
export class Pieces {
  readonly size: number;
  private readonly fd: number;

  constructor(path: string) {
    this.fd = openSync(path, "r");
    this.size = fstatSync(this.fd).size;
  }

  read(at: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(this.fd, bytes, 0, length, at);
    return bytes;
  }

  page(number: number): Buffer {
    return this.read((number - 1) * PAGE_BYTES, PAGE_BYTES);
  }

  [Symbol.dispose](): void {
    closeSync(this.fd);
  }
}

/** Every readable row of every table whose first column is its key, in no order. */
export function* rowsOnPages(path: string): Generator<Row> {
  using file = new Pieces(path);
  const free = freePages(file);
  for (let number = 2; (number - 1) * PAGE_BYTES < file.size; number++) {
    const page = file.page(number);
    if (page[0] !== TABLE_LEAF || free.has(number)) continue;
    for (let cell = 0; cell < page.readUInt16BE(3); cell++) {
      try {
        yield rowAt(file, new Cursor(page, page.readUInt16BE(LEAF_HEADER_BYTES + 2 * cell)));
      } catch {
        // The damage reaches into this row.
      }
    }
  }
}

/** These may hold old copies of rows. */
function freePages(file: Pieces): Set<number> {
  const free = new Set<number>();
  for (let number = file.page(1).readUInt32BE(FREE_LIST_AT); number > 0 && !free.has(number); ) {
    const trunk = file.page(number);
    const count = trunk.readUInt32BE(4);
    if (8 + 4 * count > PAGE_BYTES) break;
    free.add(number);
    for (let index = 0; index < count; index++) free.add(trunk.readUInt32BE(8 + 4 * index));
    number = trunk.readUInt32BE(0);
  }
  return free;
}

function rowAt(file: Pieces, cell: Cursor): Row {
  const [size, key] = [cell.number(), cell.number()];
  if (size > file.size) throw new RangeError();
  const fitted = LEAST_IN_LEAF + ((size - LEAST_IN_LEAF) % (PAGE_BYTES - 4));
  const inLeaf = size <= MOST_IN_LEAF ? size : fitted <= MOST_IN_LEAF ? fitted : LEAST_IN_LEAF;
  const parts = [cell.take(inLeaf)];
  for (let left = size - inLeaf, link = cell; left > 0; left -= PAGE_BYTES - 4) {
    const page = file.page(link.take(4).readUInt32BE());
    parts.push(page.subarray(4));
    link = new Cursor(page);
  }
  const [first, ...rest] = valuesOf(new Cursor(Buffer.concat(parts, size)));
  if (first !== null) throw new RangeError();
  return [key, ...rest];
}

function valuesOf(record: Cursor): Row {
  const types: number[] = [];
  for (const end = record.number(); record.at < end; ) types.push(record.number());
  return types.map((type) => {
    const bytes = record.take(VALUE_BYTES[type] ?? (type - 12) >> 1);
    if (type === 0) return null;
    if (type <= 5) return bytes.readIntBE(0, bytes.length);
    if (type === 6) return Number(bytes.readBigInt64BE());
    if (type === 7) return bytes.readDoubleBE();
    return type <= 9 ? type - 8 : bytes.toString();
  });
}

/** Throws where it would read past the end. */
class Cursor {
  constructor(
    private readonly bytes: Buffer,
    public at = 0,
  ) {}

  take(length: number): Buffer {
    if (length < 0 || this.at + length > this.bytes.length) throw new RangeError();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Seven bits to a byte, and the top bit set in all but the last. */
  number(): number {
    for (let value = 0; ; ) {
      const byte = this.bytes.readUInt8(this.at++);
      value = value * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  }
}
