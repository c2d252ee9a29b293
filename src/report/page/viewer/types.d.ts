// The data that report/page/page.c puts in the page. docs/reference/json.md describes Report and Diff.

type Maybe = number | null;

interface Page {
  version: string;
  title: string;
  verdict: string;
  report?: Report_;
  diff?: Diff;
  /** In a diff: the functions that only one run has. */
  replaced?: Change[];
  explanation?: Explanation;
  /** What `pickle --json` prints. */
  inspected?: [{ pickles: Anatomy[]; stores: (Anatomy & { whole: Anatomy })[] }];
  /** The options that narrowed the inputs, such as "--focus handle". */
  filters: string[];
  /** The graph that a report opens on. */
  first?: number;
  graphs: RawGraph[];
}

/** Time is in nanoseconds here; in Report and Diff it is in seconds. */
interface RawGraph {
  profile: number;
  joined: boolean;
  unit: string;
  event: string | null;
  method: string;
  evidence: "stacks" | "edges" | "flat";
  total: number;
  samples: Maybe;
  colors: Record<string, string>;
  /** The category to show first. */
  leading: string | null;
  /** How sure the functions' figures are: "exact", "at-least" or "estimate". */
  own_certainty: string;
  total_certainty: string;
  caveat?: string | null;
  estimated?: boolean;
  boxes?: RawBox[];
  unfolded?: RawBox[];
  boxes_pruned?: boolean;
  unlisted: number;
  unlisted_self: Maybe;
  functions: RawFunction[];
  texts: string[];
  edges_pruned: boolean;
  edges: [caller: number, callee: number, total: Maybe, calls: Maybe][];
}

/** The first six index `texts`. */
type RawFunction = [
  name: number,
  place: number,
  fullName: number,
  file: number,
  kind: number,
  category: number,
  line: number,
  scaled: number,
  self: Maybe,
  total: Maybe,
  calls: Maybe,
  outerCalls: Maybe,
  change: Maybe,
  yours: number,
];

/** `label` is a pickle's step, or the text of a box that is no function. Indexes are -1 for none. */
type RawBox = [
  parent: number,
  fn: number,
  total: number,
  self: number,
  flag: number,
  label?: string,
];

interface Fn {
  index: number;
  name: string;
  place: string;
  fullName: string;
  file: string;
  kind: string;
  category: string;
  line: number;
  scaled: boolean;
  self: Maybe;
  total: Maybe;
  calls: Maybe;
  outerCalls: Maybe;
  change: Maybe;
  yours: boolean;
}

interface Box {
  /** Among a function's merged callers, the parent is the box below. */
  parent: Box | null;
  children: Box[];
  fn: Fn | null;
  label: string;
  /** In a pickle, where it lies, as in "$[*].tags". */
  path: string;
  category: string;
  depth: number;
  start: number;
  total: number;
  self: Maybe;
  /** How sure the total is. */
  mark: string;
  folded: boolean;
  /** It stands for boxes that were left out. */
  isRest: boolean;
}

interface FlameOptions {
  folded: boolean;
  byChange: boolean;
  oneScale: boolean;
}

/** One value of the address; empty when it is the usual one. */
interface Slot {
  get: () => string;
  set: (value: string) => void;
}

/** One of the two runs of a diff. */
interface Side {
  name: string;
  /** The weight that the flame graph's full width stands for. */
  extent: number;
  /** Brings this run's tables forward. */
  show: () => void;
}

interface Call {
  fn: Fn;
  total: Maybe;
  calls: Maybe;
}

interface Cost {
  value: number;
  share: number;
  low: number;
  high: number;
  certainty: string;
}

interface Identity {
  name: string;
  file?: string | null;
  line?: Maybe;
  module?: string | null;
  kind?: string;
  /** In a diff. */
  status?: "new" | "vanished" | null;
}

interface Site {
  path: string;
  line: number;
  code: string;
  others: number;
  changed: boolean;
}

interface Caller extends Identity {
  call_line?: Maybe;
  site: Site | null;
}

interface FunctionCost extends Caller, Cost {
  yours: boolean;
  named: "cause" | "proven" | "possible" | null;
}

interface Finding extends Caller, Cost {
  kind: string;
  why: string;
  advice: Advice[];
  your_code: Caller | null;
}

interface Explanation extends Category {
  functions: FunctionCost[];
  callees: FunctionCost[];
  paths: (Cost & { frames: string[] })[];
}

interface Part extends Cost {
  name: string;
}

interface Advice {
  id: string;
  text: string;
  unsafe: string | null;
  acts_on: Cost;
}

interface Category extends Part {
  outer_calls: Maybe;
  calls: Maybe;
  parts: Part[];
  nested: Part[];
  inside: FunctionCost[];
  blame: FunctionCost[];
  origins: FunctionCost[];
  path: FunctionCost[];
  advice: Advice[];
}

interface Bounded {
  at_least: string[];
}

interface Operation extends Bounded {
  name: string;
  standard: boolean;
  calls: number;
}

interface CountedSite extends Bounded {
  operation: string;
  name: string;
  file: string;
  line: number;
  calls: number;
  bytes: Maybe;
}

/** The DOM has a Request already. */
interface Request_ extends Bounded, Record<"queries" | "copies" | "bytes", Maybe> {
  name: string;
  count: Maybe;
  value: number;
  share: number;
  categories: { name: string; share: number }[];
  operations: Operation[];
  sites: CountedSite[];
}

interface RequestChange extends Record<"queries" | "copies" | "bytes", BeforeAndAfter> {
  name: string;
  before: Maybe;
  after: Maybe;
  delta: Maybe;
}

type BeforeAndAfter = Record<"before" | "after", Maybe>;

interface Profile {
  requests?: Request_[];
  operations?: Operation[];
  start_up?: number;
  verdict: string;
  findings: Finding[];
  categories: Category[];
  commands: Part[];
  modules: Part[];
}

interface Combined {
  category: string;
  shares: Maybe[];
  native: { name: string; module: string | null; share: number }[];
}

interface Warning {
  id: string;
  message: string;
}

/** The DOM has a Report already. */
interface Report_ {
  sites?: CountedSite[];
  profiles: Profile[];
  combined: Combined[];
  warnings: Warning[];
}

interface Change extends Identity {
  category?: string;
  before: number;
  after: number;
  delta: number;
  certainty: string;
}

interface Diff {
  requests?: RequestChange[];
  before: number;
  after: number;
  scale: number;
  categories: Change[];
  callers: Change[];
  origins: Change[];
  causes: (Identity & { delta: number; why: string })[];
  own_changes: Change[];
  paths: Change[];
  warnings: Warning[];
}

interface Anatomy {
  path: string;
  headline: string;
  bytes: number;
  paths: PicklePath[];
  globals: { name: string; count: number; risk: string | null }[];
  findings: PickleFinding[];
  patterns?: { pattern: string; count: number; bytes: number }[];
}

interface PicklePath {
  path: string | null;
  type: string | null;
  dtype?: string | null;
  shape?: string | null;
  count: Maybe;
  bytes: number;
}

interface PickleFinding {
  id: string;
  message: string;
  saves_bytes: number;
}

type Child = Node | string | null | undefined | false;

interface TableOptions<Row> {
  /** A column's title. Without one, the rows keep their order. */
  sortBy?: string;
  slot?: Slot;
  shown: number;
  footer?: (rest: Row[]) => string;
}

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  /** What to sort by. Numbers sort largest first, and are set to the right. */
  key: (row: Row) => string | Maybe;
  text?: boolean;
  /** Hidden on a narrow screen. */
  minor?: boolean;
}
