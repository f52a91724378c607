import { recall, remember } from "../state/storage";

/**
 * Moves the token from the address into the browser's storage, so that a copied link does not
 * carry it. Returns whether the address had one.
 */
export function takeToken(): boolean {
  const fields = new URLSearchParams(location.hash.slice(1));
  const token = fields.get("token");
  if (token === null) return false;
  // Anything else could not go into a header.
  if (/^\w+$/.test(token)) remember("token", token);
  fields.delete("token");
  history.replaceState(null, "", fields.size > 0 ? `#${fields}` : location.pathname);
  return true;
}

export const token = () => recall("token") ?? "";
