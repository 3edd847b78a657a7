// Reads the server's binary answers: a JSON head, then the arrays that it describes.

const VERSION = 1;
const HEAD_START = 4;

const VIEWS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type ElementType = keyof typeof VIEWS | "float16";
export type Elements = InstanceType<(typeof VIEWS)[keyof typeof VIEWS]>;

/** Row-major. `values` looks into the answer's buffer, and so keeps all of it alive. */
export interface PackedArray<Values extends Elements | ArrayBufferView = Elements> {
  type: ElementType;
  shape: number[];
  /** Halves are widened to floats. */
  values: Values;
}

interface ArrayPlace {
  type: ElementType;
  shape: number[];
  offset: number;
}

function isArrayPlace(value: unknown): value is ArrayPlace {
  if (typeof value !== "object" || value === null) return false;
  return "type" in value && "shape" in value && "offset" in value;
}

function widenHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  if (exponent === 0) return sign * fraction * 2 ** -24;
  return sign * (0x400 + fraction) * 2 ** (exponent - 25);
}

function viewOf(buffer: ArrayBuffer, dataStart: number, place: ArrayPlace): PackedArray {
  const { type, shape } = place;
  const start = dataStart + place.offset;
  const count = shape.reduce((product, extent) => product * extent, 1);
  const values =
    type === "float16"
      ? new Float32Array(new Uint16Array(buffer, start, count)).map(widenHalf)
      : new VIEWS[type](buffer, start, count);
  return { type, shape, values };
}

/** Gives the head, with a PackedArray in place of each array's description. */
export function readBundle(body: Uint8Array<ArrayBuffer>): unknown {
  const { buffer, byteOffset } = body;
  const headEnd = HEAD_START + new DataView(buffer).getUint32(byteOffset, true);
  const text = new TextDecoder().decode(body.subarray(HEAD_START, headEnd));
  const { version }: { version: unknown } = JSON.parse(text);
  if (version !== VERSION) throw new Error("The server is of another version. Reload the page.");
  return JSON.parse(text, (_key, value: unknown) =>
    isArrayPlace(value) ? viewOf(buffer, byteOffset + headEnd, value) : value,
  );
}
