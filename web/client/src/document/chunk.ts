import { damaged } from "../error.js";
import { Chunk } from "../gen/artel/storage.js";
import type { ObjectId, Value } from "../types.js";
import { checkFormatVersion } from "../versions.js";
import { readId } from "./id.js";
import { ValueReader } from "./msgpack.js";
import { Node, type PropSource } from "./node.js";
import { isPosition } from "./position.js";
import { Reader } from "./reader.js";
import { addReference, isReferenceKey } from "./reference.js";
import { FORBIDDEN_KEY } from "./value.js";

interface Column {
  readonly key: string;
  readonly reader: ValueReader;
}

/** A chunk's objects. It notes where each object's values lie, and decodes them when they are first asked for. */
export class DecodedChunk implements PropSource {
  /** Any number of documents may hold them. */
  readonly nodes: Node[] = [];
  /** The components and styles that they refer to. */
  readonly references = new Set<ObjectId>();
  private readonly columns: Column[];
  private readonly shapes: Column[][];
  private readonly shapeIndexes: number[];
  /** Per object, its first entry in `offsets`. */
  private readonly starts: Uint32Array;
  private readonly offsets: Uint32Array;

  constructor(bytes: Uint8Array) {
    const chunk = Chunk.decode(new Reader(bytes));
    checkFormatVersion("A chunk", chunk.version);
    this.columns = chunk.columns.map(({ key, values }) => ({ key, reader: new ValueReader(values) }));
    this.shapes = chunk.shapes.map((shape) => shape.columns.map((index) => need(this.columns[index])));
    this.shapeIndexes = chunk.shapeIndexes;
    const values = this.shapeIndexes.reduce((sum, index) => sum + need(this.shapes[index]).length, 0);
    const valueBytes = this.columns.reduce((sum, { reader }) => sum + reader.bytes.length, 0);
    const forbidden = this.columns.some(({ key }) => key === FORBIDDEN_KEY);
    check(values <= valueBytes && !forbidden && this.shapeIndexes.length === chunk.positions.length);

    this.starts = new Uint32Array(this.shapeIndexes.length);
    this.offsets = new Uint32Array(values);
    let next = 0;
    for (let index = 0; index < this.starts.length; index++) {
      this.starts[index] = next;
      for (const { reader } of this.shapeOf(index)) {
        this.offsets[next++] = reader.at;
        reader.skip();
      }
    }
    check(this.columns.every(({ reader }) => reader.at === reader.bytes.length));

    for (const { reader } of this.columns.filter(({ key }) => isReferenceKey(key))) {
      for (reader.at = 0; reader.at < reader.bytes.length; ) addReference(this.references, reader.read());
    }
    this.readObjects(chunk);
  }

  decode(index: number): Record<string, Value> {
    const props: Record<string, Value> = {};
    let next = need(this.starts[index]);
    for (const { key, reader } of this.shapeOf(index)) {
      reader.at = need(this.offsets[next++]);
      props[key] = reader.read();
    }
    return props;
  }

  private shapeOf(index: number): Column[] {
    return need(this.shapes[need(this.shapeIndexes[index])]);
  }

  private readObjects(chunk: Chunk): void {
    const { nodes } = this;
    let [session, counter, outside] = [0, 0, 0];
    for (const position of chunk.positions) {
      const index = nodes.length;
      session += need(chunk.sessionSteps[index]);
      counter += need(chunk.counterSteps[index]);
      check(session === session >>> 0 && counter === counter >>> 0 && isPosition(position));
      const distance = need(chunk.parentDistances[index]);
      const parent =
        distance === 0 ? readId(need(chunk.outsideParents[outside++])) : need(nodes[index - distance]).id;
      const node = new Node(`${session}:${counter}`, parent, position, this, index);
      node.shared = true;
      nodes.push(node);
    }
  }
}

function check(condition: boolean): asserts condition {
  if (!condition) throw damaged("a chunk is malformed");
}

function need<T>(value: T | undefined): T {
  check(value !== undefined);
  return value;
}
