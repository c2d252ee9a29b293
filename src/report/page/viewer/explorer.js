// The flame graph, the tables and the selected function, kept in step.
"use strict";

/** Names a function in the address. @param {Fn} fn */
function functionKey(fn) {
  return phrase(" ", fn.name, fn.place);
}

class Explorer {
  /**
   * @param {Graph} graph
   * @param {Place} place
   * @param {Caller[]} blamed the rows of the report that have a line of source, best first
   * @param {Side} [side]
   */
  constructor(graph, place, blamed, side) {
    this.graph = graph;
    this.blamed = blamed;
    this.side = side;
    this.slot = place.slot("function", true);
    /** Where Escape in the panel goes back to. @type {Element | null} */
    this.cameFrom = null;
    this.panel = el("div", {
      class: "card panel",
      tabindex: "0",
      role: "region",
      "aria-label": `Selected ${graph.noun}`,
    });
    this.panel.addEventListener("keydown", (event) => event.key === "Escape" && this.leavePanel());
    this.table = functionTable(graph, place.slot("sort"), (fn) => this.reveal(fn));
    this.flame = graph.raw.boxes && new Flame(graph, place, (fn) => this.select(fn), side);
    /** What else a search narrows. @type {Map<string, (m: Matches | null) => void>} */
    this.onSearch = new Map();
    /** @type {Matches | null} */
    this.matches = null;
    this.title = phrase(", ", graph.isPickle ? "Types" : "Functions", side?.name.toLowerCase());
    this.columns = el("div", "columns", el("div", "card", this.table.node), this.panel);
    const first =
      graph.functions.find((fn) => functionKey(fn) === this.slot.get()) ??
      (blamed[0] && graph.find(blamed[0])) ??
      this.table.sorted().at(0);
    if (first) this.describe(first);
    if (first && this.slot.get()) this.flame?.select(first);
  }

  /** Without a flame graph, the search is here. */
  functionSection() {
    const search = !this.flame && !this.side && searchBar([this], new Place(this.graph.index), []);
    return this.graph.functions.length > 0 && section(this.title, search, this.columns);
  }

  /** @param {Matches | null} matches */
  showMatches(matches) {
    this.matches = matches;
    this.flame?.showMatches(matches);
    this.table.setRows(matches ? [...matches.functions] : this.graph.functions);
    this.onSearch.forEach((narrow) => narrow(matches));
  }

  /** @param {Fn} fn */
  describe(fn) {
    const sites = this.blamed.flatMap((row) => (this.graph.find(row) === fn && row.site) || []);
    const distinct = [...new Map(sites.map((site) => [site.line, site])).values()];
    fill(
      this.panel,
      functionPanel(this.graph, fn, distinct, (next) => this.reveal(next)),
    );
    this.panel.scrollTop = 0;
    this.table.choose(fn);
  }

  /** @param {Fn} fn */
  select(fn) {
    this.slot.set(functionKey(fn));
    this.side?.show();
    this.describe(fn);
    this.flame?.select(fn);
  }

  /** For a link, which may be far from the panel or about to be replaced. @param {Fn} fn */
  reveal(fn) {
    const from = document.activeElement;
    const inSandwich = from?.matches(".sandwich");
    if (!this.panel.contains(from)) this.cameFrom = from;
    this.select(fn);
    const target = (inSandwich && this.panel.querySelector(".sandwich")) || this.panel;
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
    this.panel.scrollIntoView({ block: "nearest" });
  }

  leavePanel() {
    const to = this.cameFrom?.isConnected ? this.cameFrom : this.table.body.querySelector("button");
    if (to instanceof HTMLElement) to.focus();
  }
}

/** @param {Explorer[]} explorers @param {Place} place @param {Child[]} controls */
function searchBar(explorers, place, controls) {
  const field = new SearchField(explorers, place.slot("search"));
  return el("div", "search", el("div", "toolbar", field.input, field.status, controls), field.list);
}

/** One flame graph, or the two of a diff under common controls. @param {Explorer[]} explorers */
function flameSection(explorers, title = "Flame graph") {
  const flames = explorers.flatMap((explorer) => explorer.flame ?? []);
  const { graph } = explorers[0];
  if (!flames.length) return null;
  const { checkboxes, caption } = flameControls(flames);
  return section(
    title,
    searchBar(explorers, new Place(graph.index), checkboxes),
    flames.map((flame) => flame.node),
    caption,
  );
}
