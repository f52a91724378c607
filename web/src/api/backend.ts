import type {
  Coverage,
  Gaps,
  Graph,
  GraphQuery,
  Level,
  Matches,
  Overview,
  Proposals,
  Run,
  RunRequest,
  Source,
  View,
} from "./types";

export interface GapQuery {
  view: View;
  q: string;
  offset: number;
  limit: number;
}

/** Where the page's data comes from: the server, or a saved report. */
export interface Backend {
  overview(): Promise<Overview>;
  gaps(query: GapQuery): Promise<Gaps>;
  graph(query: GraphQuery): Promise<Graph>;
  search(q: string, level: Level): Promise<Matches>;
  source(className: string, view: View): Promise<Source>;
  coverage(): Promise<Coverage>;
  proposals(): Promise<Proposals>;
  /** Null for a saved report. */
  actions: Actions | null;
  /** When a report was saved, in seconds since 1970. Null for the server. */
  savedAt: number | null;
}

export interface Actions {
  upload(origin: string, file: File): Promise<Coverage>;
  removeOrigin(origin: string): Promise<Coverage>;
  apply(id: string): Promise<Proposals>;
  reject(id: string, reason: string): Promise<Proposals>;
  restore(id: string): Promise<Proposals>;
  run(): Promise<Run>;
  start(request: RunRequest): Promise<Run>;
  stop(): Promise<Run>;
}

/** Why something could not be done, and what to do about it. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly nextStep: string,
    readonly kind: "refused" | "token" | "unreachable" = "refused",
  ) {
    super(message);
  }

  static from(thrown: unknown): Failure {
    return thrown instanceof Failure ? thrown : new Failure(String(thrown), "Reload the page.");
  }
}
