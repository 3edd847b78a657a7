// WebCodecs wants a codec's full name before it sees a frame, and a stream has it only in its bits.

const hex = (byte: number) => byte.toString(16).padStart(2, "0");

/** The first `length` bytes of the first Annex B unit whose header fits, with escapes removed. */
function findUnit(frame: Uint8Array, fits: (header: number) => boolean, length: number) {
  const followsZeros = (at: number) => frame[at - 1] === 0 && frame[at - 2] === 0;
  for (let start = frame.indexOf(1); start >= 0; start = frame.indexOf(1, start + 1)) {
    if (!followsZeros(start) || !fits(frame[start + 1] ?? 0)) continue;
    const unit = frame
      .subarray(start + 1, start + 1 + 2 * length)
      .filter((byte, at) => byte !== 3 || !followsZeros(start + 1 + at));
    return unit.length < length ? undefined : [...unit.subarray(0, length)];
  }
  return undefined;
}

function h264Name(keyframe: Uint8Array): string | undefined {
  const sequenceParameters = findUnit(keyframe, (header) => (header & 0x1f) === 7, 4);
  return sequenceParameters && `avc1.${sequenceParameters.slice(1).map(hex).join("")}`;
}

function h265Name(keyframe: Uint8Array): string | undefined {
  const sequenceParameters = findUnit(keyframe, (header) => header >> 1 === 33, 15);
  if (!sequenceParameters) return undefined;
  const [profile = 0, ...rest] = sequenceParameters.slice(3);
  const compatible = rest.slice(0, 4).flatMap((byte) => [...byte.toString(2).padStart(8, "0")]);
  const constraints = rest.slice(4, 10);
  return [
    "hev1",
    `${["", "A", "B", "C"][profile >> 6]}${profile & 0x1f}`,
    Number.parseInt(compatible.reverse().join(""), 2).toString(16),
    `${profile & 0x20 ? "H" : "L"}${rest[10]}`,
    ...constraints.slice(0, constraints.findLastIndex((byte) => byte !== 0) + 1).map(hex),
  ].join(".");
}

/** VP9's frames name no level, so this claims the lowest. */
function vp9Name([first = 0, , , , afterSyncCode = 0]: Uint8Array): string {
  const profile = ((first >> 5) & 1) | ((first >> 3) & 2);
  const twelveBits = afterSyncCode & (profile === 3 ? 0x40 : 0x80);
  return `vp09.0${profile}.10.${profile < 2 ? "08" : twelveBits ? "12" : "10"}`;
}

/** Only the profile is read. Decoders take the level and the depth from the stream. */
function av1Name(keyframe: Uint8Array): string | undefined {
  const sequenceHeader = 1;
  for (let at = 0; at < keyframe.length; ) {
    const header = keyframe[at] ?? 0;
    at += header & 0x04 ? 2 : 1;
    let size = header & 0x02 ? 0 : keyframe.length;
    for (let weight = 1, more = header & 0x02; more; weight *= 0x80) {
      const byte = keyframe[at++] ?? 0;
      size += (byte & 0x7f) * weight;
      more = byte & 0x80;
    }
    if (((header >> 3) & 0x0f) === sequenceHeader) return `av01.${(keyframe[at] ?? 0) >> 5}.00M.08`;
    at += size;
  }
  return undefined;
}

const NAMERS = new Map([
  ["h264", h264Name],
  ["h265", h265Name],
  ["vp9", vp9Name],
  ["av1", av1Name],
]);

export function isKnownFormat(format: string): boolean {
  return NAMERS.has(format);
}

/** Such as `avc1.64001f`. Gives nothing if the keyframe lacks the stream's parameters. */
export function codecOfKeyframe(format: string, keyframe: Uint8Array): string | undefined {
  return NAMERS.get(format)?.(keyframe);
}

const FAMILIES: [RegExp, string][] = [
  [/^avc[13]\./, "H.264"],
  [/^(hvc|hev)1\./, "H.265"],
  [/^vp09\./, "VP9"],
  [/^av01\./, "AV1"],
];

/** The name that people know a codec by. */
export function familyOf(codec: string): string {
  return FAMILIES.find(([pattern]) => pattern.test(codec))?.[1] ?? codec;
}
