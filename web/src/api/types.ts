// What the server answers under /api/v1, and what a saved report holds. docs/api.md has the routes.

/** The body of every answer whose status is 400 or more. */
export interface Refusal {
  error: { message: string; next_step: string };
}

/** `combined`, `origin:NAME`, or `only:NAME` for what that origin covers and no other does. */
export type View = string;

export interface Counter {
  missed: number;
  covered: number;
  /** Only where merged XML reports leave a range: `covered` is then its lower end. */
  covered_at_most?: number;
}

export interface Counters {
  instruction: Counter;
  branch: Counter;
  line: Counter;
  complexity: Counter;
  method: Counter;
  class: Counter;
}

export type CoverageState =
  | "covered"
  | "partial"
  | "uncovered"
  /** The data is for other bytes of the class. */
  | "stale"
  /** JaCoCo does not count it, as it does not count generated code. */
  | "filtered"
  /** It has no code: it is abstract, native or a bundle, or a framework supplies it. */
  | "no_code"
  | "no_data";

export interface NodeCoverage {
  state: CoverageState;
  /** Null unless it is covered, partial or uncovered. */
  counters: Omit<Counters, "class"> | null;
}

export type EntryKind =
  | "main"
  | "request"
  | "exception_handler"
  | "scheduled"
  | "listener"
  | "lifecycle"
  | "aspect"
  | "service"
  | "public_api";

export interface GraphNode {
  /** `shop.Cart` for a class, `shop.Cart#add(I)V` for a method. Any id can be a root. */
  id: string;
  /** A bundle stands for the many targets of one virtual call. */
  kind: "method" | "class" | "interface" | "bundle";
  /** Such as `Cart.add(int)`. */
  label: string;
  /** The binary name. */
  class: string;
  method: string | null;
  descriptor: string | null;
  /** 0 if it is not known. */
  line: number;
  complexity: number;
  /** Steps from the nearest root. */
  depth: number;
  /** `detail` is, for instance, `GET /orders/{id}`. */
  entry: { kind: EntryKind; detail: string | null } | null;
  /** Whether an entry point leads to it. */
  reachable: boolean;
  /** A framework supplies its code, as for a repository's methods. */
  supplied: boolean;
  /** Written by the compiler, Lombok or MapStruct. */
  generated: boolean;
  /** How many methods a bundle stands for. */
  targets: number | null;
  /** How many of its neighbours, in the query's direction, the answer leaves out. */
  more: number;
  coverage: NodeCoverage;
  /** Mutants in it that the suite does not kill. */
  survivors: number;
}

export type EdgeKind =
  | "direct"
  | "dispatch"
  /** No class that is ever made fits the call, so every class that could is a target. */
  | "fallback"
  | "lambda"
  | "initialiser"
  | "callback"
  | "reflection"
  | "bean"
  | "binding"
  | "event"
  /** Between classes: the subclass is `from`. */
  | "extends"
  | "implements";

/** It always points from the caller to the callee, whatever the query's direction. */
export interface GraphEdge {
  from: string;
  to: string;
  kind: EdgeKind;
  /** In the source of `from`. */
  lines: number[];
  /** How many calls it stands for. */
  calls: number;
}

export type Level = "method" | "class";
export type Direction = "callees" | "callers";

/** GET /graph?root=&root=&depth=&direction=&level=&view=&limit=&bundle=&generated= */
export interface GraphQuery {
  /** Ids, or `Class` and `Class#method` globs. With none, the entry points. */
  root: string[];
  /** 2 by default. */
  depth: number;
  direction: Direction;
  level: Level;
  view: View;
  /** The most nodes: 500 by default, and at most 5,000. */
  limit: number;
  /** A call with more targets than this becomes a bundle, which is followed only as a root. 0: never. */
  bundle: number;
  /** False leaves generated methods out, unless they are roots. */
  generated: boolean;
}

export interface Graph {
  schema_version: number;
  level: Level;
  direction: Direction;
  /** The ids that the roots stand for. */
  roots: string[];
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** Why the answer is cut short, if it is. */
  truncated: string | null;
}

/** GET /search?q=&level= gives at most 30, best first. */
export interface Matches {
  matches: Pick<GraphNode, "id" | "kind" | "label" | "class">[];
}

export interface Step {
  id: string;
  label: string;
  class: string;
  /** How it leads to the next step, and on which line. Null for the last. */
  edge: EdgeKind | null;
  line: number;
  state: CoverageState;
}

/** Where the tests stop on their way to what is missed. */
export interface Blocker {
  kind:
    /** A condition that went only some of its ways. */
    | "condition"
    /** The call ran, and never with this target. */
    | "dispatch"
    /** The line did not run and no condition explains it, as in a catch block. */
    | "exception"
    /** No test runs the entry point. */
    | "entry"
    /** The gap's `blocked` explains it. */
    | "blocked";
  /** The method that holds the line. */
  id: string;
  class: string;
  line: number;
  /** The line's text, if there is a source. */
  code: string | null;
}

/** A condition that no search can invert, or a call that none can make succeed. */
export interface Blocked {
  /** The method that holds the line. */
  id: string;
  label: string;
  class: string;
  line: number;
  /** The line's text, if there is a source. */
  code: string | null;
  kind: "digest" | "signature" | "network" | "file";
  is_call: boolean;
  /** The library's method that is responsible, and the program's own that leads there. */
  call: string;
  through: string | null;
  /** The binary name of a type whose mock would get a test past it. */
  collaborator: string | null;
  /** The lines behind it, and their complexity. */
  lines: number[];
  complexity: number;
  /** Whether any of those lines has run. Null with no coverage. */
  passed: boolean | null;
}

/** GET /blocked takes what GET /gaps does. */
export interface BlockedList {
  schema_version: number;
  total: number;
  blocked: Blocked[];
}

export interface Gap {
  /** From 1. */
  rank: number;
  node: GraphNode;
  file: string | null;
  /** Its own missed complexity, and that of the unrun methods which only it leads to. */
  unlocks: number;
  missed_complexity: number;
  /** How many such methods there are. */
  methods_behind: number;
  /** From its complexity and its share of covered instructions. Null with no coverage. */
  crap: number | null;
  /** A `--critical` root reaches it. */
  critical: boolean;
  /** How many entry points reach it, and the nearest five. */
  entry_points: { count: number; nearest: Pick<GraphNode, "id" | "label" | "entry">[] };
  /** Commits to its file in the last 90 days, and the last one's time in seconds since 1970. */
  change: { commits: number; last: number } | null;
  /** From an entry point to the gap. Empty if none reaches it. */
  path: Step[];
  blocker: Blocker | null;
  /** What the tests do not get past, on the path or in the method itself. */
  blocked: Blocked | null;
}

/** GET /gaps?view=&q=&offset=&limit= (50 by default, at most 200). `q` is part of a name. */
export interface Gaps {
  schema_version: number;
  /** What says that code is missed. With `nothing`, all code counts as missed. */
  basis: "coverage" | "mutants" | "nothing";
  total: number;
  gaps: Gap[];
}

export interface Origin {
  name: string;
  uploads: {
    id: number;
    /** A file's name, an agent's address or a command. */
    label: string;
    kind: "exec" | "xml";
    /** Seconds since 1970. */
    added_at: number;
    /** How many of the mapped classes it has data for, and for how many that data is stale. */
    classes: number;
    stale: number;
  }[];
}

export interface Row {
  name: string;
  counters: Counters;
  /** Classes that are in no counter, because their data is stale. */
  stale: number;
}

/**
 * GET /coverage. POST /coverage?origin=&name= takes a file as its body, and DELETE
 * /coverage?origin= drops an origin. Both answer as GET does.
 */
export interface Coverage {
  origins: Origin[];
  /** `combined` first, then each origin, then what only each origin covers. Empty with no data. */
  tables: { view: View; total: Row; packages: Row[] }[];
}

export interface Mutant {
  id: string;
  class: string;
  method: string;
  file: string;
  line: number;
  description: string;
  verdict: "survived" | "uncovered";
  diff: { line: number; before: string; after: string } | null;
  /** The id of a proposal that catches it. */
  caught_by: string | null;
}

export interface SourceLine {
  number: number;
  instruction: Counter;
  branch: Counter;
}

/** GET /source?class=&view= is about all the classes that share that class's file. */
export interface Source {
  /** From the project's root. Only the name that the compiler recorded if there is no source. */
  file: string;
  /** Lines end in LF. Null if there is no source, as for a bare jar. */
  text: string | null;
  state: "measured" | "stale" | "no_data";
  /** The lines that have code. */
  lines: SourceLine[];
  methods: Pick<GraphNode, "id" | "label" | "class" | "line" | "complexity" | "coverage">[];
  mutants: Mutant[];
  blocked: Blocked[];
}

export interface Proposal {
  id: string;
  /** A suspect shows a crash, and fails. */
  kind: "proposal" | "suspect";
  state: "open" | "applied" | "rejected";
  /** Why it was rejected. */
  reason: string | null;
  /** Such as `CartTest.addIncreasesTotal`. */
  test: string;
  file: string;
  from: string | null;
  generator: string;
  text: string;
  passed_project_build: boolean;
  /** The parts of its proof. */
  kills: Mutant[];
  covers: { class: string; file: string; line: number; code: string | null }[];
  difference: { observed: string; here: string; there: string } | null;
  crash: { exception: string; site: string } | null;
}

/**
 * GET /proposals. POST /proposals/ID/apply, /proposals/ID/reject with `{"reason": "…"}` and
 * /proposals/ID/restore, which takes a rejection back, answer as GET does.
 */
export interface Proposals {
  /** The latest run of a generator. */
  run: { id: string; command: string; started_at: number } | null;
  score: { before: number | null; after: number | null };
  proposals: Proposal[];
}

/** POST /run takes this, and DELETE /run stops the run. Both answer as GET does. */
export interface RunRequest {
  /** `coverage` measures the suite, as the origin `manual`. */
  command: "improve" | "mutate" | "coverage";
  /** A binary name. Null for the whole project. */
  class: string | null;
}

/** GET /run: the latest run that was started from the page. */
export interface Run {
  run:
    | (RunRequest & {
        state: "running" | "done" | "failed" | "stopped";
        seconds: number;
        phase: string;
        progress: { done: number; total: number } | null;
        /** The last 500 at most. */
        log: { kind: "phase" | "warning" | "found" | "output"; text: string }[];
      })
    | null;
}

/** GET /overview */
export interface Overview {
  name: string;
  version: string;
  /** False for a bare jar, which has no sources, proposals or runs. */
  is_project: boolean;
  analysis: "rta" | "cha";
  /** Whether its public API counts as entry points. */
  is_library: boolean;
  classes: number;
  methods: number;
  calls: number;
  entry_points: number;
  /** How many places have blocked code behind them. */
  blocked: number;
  /** The names of the origins that have data. */
  origins: string[];
  /** Combined. */
  coverage: Row | null;
  /** Null if no run has judged mutants. */
  survivors: number | null;
  /** How many methods ran in any origin, and the ids of those that no entry point leads to. */
  methods_run: number;
  run_but_unreachable: string[];
  open_proposals: number;
  max_upload_bytes: number;
}

/** What `report --format html` puts into `<script type="application/json" id="snapshot">`. */
export interface Snapshot {
  /** Seconds since 1970. */
  made_at: number;
  overview: Overview;
  coverage: Coverage;
  proposals: Proposals;
  /** Whole, in the combined view, with bundles for calls of more than 8 targets. */
  graphs: Record<Level, Graph>;
  /** The key in `sources` of each class. */
  files: Record<string, string>;
  sources: Record<string, Source>;
  /** `combined` has only gaps here, since the rest is in `graphs` and `sources`. */
  views: Record<
    View,
    {
      /** The first 200. */
      gaps: Gaps;
      /** By id. A node that is missing is as in the combined view. */
      nodes: Record<string, NodeCoverage>;
      /** By the keys of `sources`. A source that is missing is as in the combined view. */
      sources: Record<string, Pick<Source, "state" | "lines">>;
    }
  >;
}
