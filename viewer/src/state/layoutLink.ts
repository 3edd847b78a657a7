// A fragment never reaches a server, and base64url survives chat programs.
const PREFIX = "#layout=";

/** The page's address with a layout file's text in it. The query, where a token is, stays out. */
export function linkTo(text: string): string {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  const code = btoa(bytes.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return location.origin + location.pathname + PREFIX + code;
}

export function hasLinkedLayout(): boolean {
  return location.hash.startsWith(PREFIX);
}

/** The layout file's text in the page's address. Throws if it is not whole. */
export function linkedText(): string {
  const code = location.hash.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
  try {
    const bytes = Uint8Array.from(atob(code), (byte) => byte.charCodeAt(0));
    const text = new TextDecoder().decode(bytes);
    JSON.parse(text);
    return text;
  } catch (cause) {
    throw new Error("It is damaged or cut short. Copy the whole of it again.", { cause });
  }
}

export function forgetLink(): void {
  if (hasLinkedLayout()) history.replaceState(null, "", location.pathname + location.search);
}
