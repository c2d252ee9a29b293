// The data that report/page/page.c puts in the page. docs/json.md describes Report and Diff.

type Maybe = number | null;

interface Page {
  version: string;
  title: string;
  verdict: string;
  report?: Report_;
  diff?: Diff;
  findings?: Finding[];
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
  caveat?: string | null;
  estimated?: boolean;
  boxes?: RawBox[];
  unfolded?: RawBox[];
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
];

/** `label` is a pickle's step, or the text of a box that is no function. Indexes are -1 for none. */
type RawBox = [
  parent: number,
  fn: number,
  total: number,
  self: number,
  folded: number,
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
}

interface Box {
  parent: Box | null;
  children: Box[];
  fn: Fn | null;
  label: string;
  step: string;
  category: string;
  depth: number;
  start: number;
  total: number;
  self: number;
  folded: boolean;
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
}

interface Site {
  path: string;
  line: number;
  code: string;
  changed: boolean;
}

interface Portion extends Identity, Cost {
  calls: Maybe;
  call_line: Maybe;
  site: Site | null;
}

interface Part extends Cost {
  name: string;
}

interface Advice {
  id: string;
  text: string;
  unsafe: string | null;
  measured: string | null;
  acts_on: Cost;
}

interface Category extends Part {
  outer_calls: Maybe;
  calls: Maybe;
  parts: Part[];
  nested: Part[];
  inside: Portion[];
  blame: Portion[];
  origins: Portion[];
  path: Portion[];
  advice: Advice[];
}

interface Profile {
  verdict: string;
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
  profiles: Profile[];
  combined: Combined[];
  warnings: Warning[];
}

interface Change extends Identity {
  kind?: string;
  status?: "new" | "vanished" | null;
  category?: string;
  before: number;
  after: number;
  before_self?: Maybe;
  after_self?: Maybe;
  delta: number;
  certainty: string;
}

interface Diff {
  before: number;
  after: number;
  scale: number;
  categories: Change[];
  callers: Change[];
  functions: Change[];
  paths: Change[];
  warnings: Warning[];
}

interface Finding {
  id: string;
  message: string;
  pickle: string | null;
  saves_bytes: number;
}

type Child = Node | string | null | undefined | false;

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  /** What to sort by. Numbers sort largest first, and are set to the right. */
  key: (row: Row) => string | Maybe;
  text?: boolean;
  /** Hidden on a narrow screen. */
  minor?: boolean;
}
