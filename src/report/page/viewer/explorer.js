// The flame graph, the tables and the selected function, kept in step.
"use strict";

class Explorer {
  /**
   * @param {Graph} graph
   * @param {Category[]} categories
   * @param {Side} [side]
   */
  constructor(graph, categories, side) {
    this.graph = graph;
    this.categories = categories;
    this.side = side;
    this.panel = el("div", {
      class: "card panel",
      tabindex: "-1",
      role: "region",
      "aria-label": `Selected ${graph.noun}`,
    });
    this.table = functionTable(graph, (fn) => this.reveal(fn));
    this.flame = graph.raw.boxes && new Flame(graph, (fn) => this.select(fn), side);
    const title = phrase(", ", graph.isPickle ? "Types" : "Functions", side?.name.toLowerCase());
    const columns = el("div", "columns", el("div", "card", this.table.node), this.panel);
    this.tables = el("div", "", !side && this.paths(), section(title, columns));
    const blamed = categories.find((category) => category.name !== "wait")?.blame[0];
    const first = (blamed && graph.find(blamed)) ?? this.table.sorted().at(0);
    if (first) this.describe(first);
  }

  paths() {
    const { flame } = this;
    if (!flame || !this.graph.isPickle) return null;
    const table = pathTable(this.graph, flame.boxes, (box) => {
      flame.enter(box);
      flame.view.focus();
    });
    return section("Paths", el("div", "card", table.node));
  }

  /** @param {string} query @returns {string} what was found, in words */
  search(query) {
    const { graph } = this;
    const rows = graph.functions.filter((fn) => fits(fn, query));
    const weight = this.flame?.search(query);
    const share = weight && graph.percent(weight, graph.raw.estimated ? ABOUT : "");
    const found = phrase(", ", counted(rows.length, graph.noun), share && `${share} of the graph`);
    this.table.setRows(rows);
    return phrase(": ", this.side?.name, found);
  }

  /** @param {Fn} fn */
  describe(fn) {
    const sites = sitesOf(this.graph, fn, this.categories);
    fill(
      this.panel,
      functionPanel(this.graph, fn, sites, (next) => this.reveal(next)),
    );
  }

  /** @param {Fn} fn */
  select(fn) {
    this.side?.show();
    this.describe(fn);
    this.flame?.select(fn);
  }

  /** For a link, which may be far from the panel or about to be replaced. @param {Fn} fn */
  reveal(fn) {
    const fromTable = this.table.node.contains(document.activeElement);
    this.select(fn);
    if (!fromTable) this.panel.focus({ preventScroll: true });
    this.panel.scrollIntoView({ block: "nearest" });
  }
}

/** @param {Explorer[]} explorers @param {Flame[]} flames */
function flameToolbar(explorers, flames) {
  const found = el("span", { class: "note", role: "status" });
  const search = el("input", {
    type: "search",
    placeholder: "Search ( / )",
    "aria-label": `Search ${explorers[0].graph.noun}s`,
    spellcheck: "false",
  });
  search.addEventListener("input", () => {
    const query = search.value.trim().toLowerCase();
    const results = explorers.map((explorer) => explorer.search(query));
    found.textContent = query && results.join(" · ");
  });
  const foldable = flames.filter((flame) => flame.graph.raw.unfolded);
  return el(
    "div",
    "toolbar",
    search,
    found,
    el("span", "spacer"),
    flames.length > 1 &&
      checkbox("Colour by change", false, (on) => flames.forEach((each) => each.colorByChange(on))),
    foldable.length > 0 &&
      checkbox("Fold recursion", true, (on) => foldable.forEach((each) => each.fold(on))),
  );
}

/** @param {Flame[]} flames */
function flameCaption(flames) {
  if (!flames.length) {
    return el("p", "note", "The input has neither own times nor callers, so none can be drawn.");
  }
  const { raw } = flames[0].graph;
  const legend = [...new Map(flames.flatMap((flame) => flame.legend()))].map(([name, color]) =>
    tinted(el("span", "", el("span", "dot"), name), color),
  );
  const note = phrase(
    " ",
    raw.caveat,
    flames[0].boxes.some((box) => box.folded) && "↻ marks folded recursion.",
    raw.joined && "Native frames are in italics.",
    flames.length > 1 && "Both graphs have one scale.",
    "Click a box, or use the arrow keys and Enter, to zoom.",
  );
  return el("div", "caption", el("p", "legend", legend), el("p", "note", note));
}

/** One flame graph, or the two of a diff under common controls. @param {Explorer[]} explorers */
function flameSection(explorers) {
  const flames = explorers.flatMap((explorer) => explorer.flame ?? []);
  return section(
    explorers[0].graph.isPickle ? "What fills it" : "Flame graph",
    flameToolbar(explorers, flames),
    flames.map((flame) => flame.node),
    flameCaption(flames),
  );
}
