import { type Backend, Failure } from "./backend";
import { token } from "./token";
import type { Refusal } from "./types";

type Fields = Record<string, string | number | boolean | string[]>;

async function send<T>(method: string, route: string, fields: Fields = {}, body?: object) {
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    [value].flat().map((it) => `${name}=${encodeURIComponent(it)}`),
  );
  const headers = new Headers({ Authorization: `Bearer ${token()}` });
  const isFile = body instanceof Blob;
  if (body) headers.set("Content-Type", isFile ? "application/octet-stream" : "application/json");
  const response = await fetch(`/api/v1/${route}${pairs.length ? "?" : ""}${pairs.join("&")}`, {
    method,
    headers,
    body: isFile ? body : body && JSON.stringify(body),
  }).catch(() => {
    throw new Failure(
      "The server does not answer",
      "If `caseharden serve` has stopped, start it again and open the address that it prints.",
      "unreachable",
    );
  });
  if (response.ok) return (await response.json()) as T;
  throw await refusal(response);
}

async function refusal(response: Response): Promise<Failure> {
  if (response.status === 401) {
    return new Failure(
      "This page needs the server's token",
      "Open the whole address that `caseharden serve` printed. It has a new token at each start.",
      "token",
    );
  }
  const body = (await response.json().catch(() => null)) as Partial<Refusal> | null;
  return new Failure(
    body?.error?.message ?? `The server answered with status ${response.status}`,
    body?.error?.next_step ?? "Look at the terminal in which `caseharden serve` runs.",
  );
}

const proposal = (id: string, action: string) => `proposals/${encodeURIComponent(id)}/${action}`;

export const server: Backend = {
  savedAt: null,
  overview: () => send("GET", "overview"),
  gaps: (query) => send("GET", "gaps", { ...query }),
  graph: (query) => send("GET", "graph", { ...query }),
  search: (q, level) => send("GET", "search", { q, level }),
  source: (className, view) => send("GET", "source", { class: className, view }),
  coverage: () => send("GET", "coverage"),
  proposals: () => send("GET", "proposals"),
  actions: {
    upload: (origin, file) => send("POST", "coverage", { origin, name: file.name }, file),
    removeOrigin: (origin) => send("DELETE", "coverage", { origin }),
    apply: (id) => send("POST", proposal(id, "apply"), {}, {}),
    reject: (id, reason) => send("POST", proposal(id, "reject"), {}, { reason }),
    restore: (id) => send("POST", proposal(id, "restore"), {}, {}),
    run: () => send("GET", "run"),
    start: (request) => send("POST", "run", {}, request),
    stop: () => send("DELETE", "run"),
  },
};
