// What a query matches, and the search field with its best matches.
"use strict";

const MATCHES_SHOWN = 6;

/** Everything that a function is known by, its dotted module included. @param {Fn} fn */
function searchText(fn) {
  const path = fn.file.replaceAll("\\", "/");
  const module = path.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".");
  const names = [fn.fullName, fn.place, `${path}:${fn.line}`, `${module}.${fn.name}`, fn.category];
  return names.join("\n").toLowerCase();
}

/** A pasted path may have a line, or start elsewhere than it did when it was recorded. */
function looserQueries(/** @type {string} */ query) {
  const path = /^file "(.*)", line \d+/.exec(query)?.[1] ?? query.replace(/(:\d+)+$/, "");
  const parts = path.split("/");
  const tails = parts.slice(1).map((_, index) => `/${parts.slice(index + 1).join("/")}`);
  return [path, ...tails, parts.at(-1) ?? ""].filter((each) => /[^/]/.test(each));
}

class Matches {
  /** @param {Graph} graph @param {string} typed each word of it must match */
  constructor(graph, typed) {
    this.graph = graph;
    /** @type {string[]} */
    this.words = [];
    /** @type {Set<Fn>} */
    this.functions = new Set();
    const query = typed.toLowerCase().replaceAll("\\", "/");
    for (const each of graph.isPickle ? [typed.toLowerCase()] : [query, ...looserQueries(query)]) {
      this.words = each.split(/\s+/);
      this.functions = new Set(graph.functions.filter((fn) => this.fit(graph.searchTextOf(fn))));
      if (this.functions.size) break;
    }
  }

  /** @param {string} text in lower case */
  fit(text) {
    return this.words.every((word) => text.includes(word));
  }

  /** @param {Box} box */
  has(box) {
    if (box.fn && this.functions.has(box.fn)) return true;
    return box.fn !== null && box.path !== "" && this.fit(box.path.toLowerCase());
  }

  largestFirst() {
    return [...this.functions].sort((a, b) => (b.total ?? b.self ?? 0) - (a.total ?? a.self ?? 0));
  }

  /** What the matches take, with nested ones counted once. Only whole stacks give it exactly. */
  together() {
    const { graph } = this;
    const boxes = graph.raw.estimated ? [] : graph.boxes(false);
    const seen = sum(outermost(boxes, (box) => this.has(box)).map((box) => box.total));
    const own = sum([...this.functions].map((fn) => fn.self ?? 0));
    const isWhole = graph.raw.evidence === "stacks" && !graph.raw.boxes_pruned;
    const isEstimate = [...this.functions].some((fn) => graph.mark(fn, true) === ABOUT);
    const mark = isWhole ? MARKS[graph.raw.total_certainty] : AT_LEAST;
    return {
      weight: Math.max(seen, own),
      mark: mark + (isEstimate && mark !== ABOUT ? ABOUT : ""),
    };
  }

  inWords() {
    const { graph } = this;
    const [first, ...others] = this.largestFirst();
    const { weight, mark } = this.together();
    const share = graph.percent(weight, mark);
    if (!first) return weight ? `These paths take ${share}.` : `No ${graph.noun} matches.`;
    const isMore = weight > (first.total ?? first.self ?? 0) + graph.raw.total * LEAST_SHARE;
    return phrase(
      " ",
      others.length > 0 && `${counted(this.functions.size, graph.noun)}. The largest:`,
      `${first.name} takes ${graph.figure(first)}${first.total === null ? " in own time" : ""}.`,
      isMore && `Together: ${share}.`,
    );
  }
}

class SearchField {
  /** @param {Explorer[]} explorers @param {Slot} slot */
  constructor(explorers, slot) {
    this.explorers = explorers;
    const { isPickle } = explorers[0].graph;
    this.input = el("input", {
      type: "search",
      placeholder: isPickle ? "Search types and paths ( / )" : "Search names and paths ( / )",
      "aria-label": "Search",
      spellcheck: "false",
    });
    this.status = el("span", { class: "note found", role: "status" });
    this.list = el("div", { class: "matches", role: "group", "aria-label": "Best matches" });
    this.input.value = slot.get();
    this.input.addEventListener("input", () => {
      slot.set(this.input.value.trim());
      this.search();
    });
    this.input.addEventListener("keydown", (event) => {
      const first = this.list.querySelector("button");
      if (!first || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") first.click();
      else first.focus();
    });
    moveByArrows(this.list);
    if (this.input.value) this.search();
  }

  search() {
    const typed = this.input.value.trim();
    const results = this.explorers.map((explorer) => {
      const matches = typed ? new Matches(explorer.graph, typed) : null;
      explorer.showMatches(matches);
      return { explorer, matches };
    });
    this.status.textContent = results
      .map(
        ({ explorer, matches }) => matches && phrase(": ", explorer.side?.name, matches.inWords()),
      )
      .join(" ")
      .trim();
    fill(
      this.list,
      results.flatMap(({ explorer, matches }) =>
        (matches?.largestFirst() ?? []).slice(0, MATCHES_SHOWN / results.length).map((fn) => {
          const link = functionLink(explorer.graph, fn, () => explorer.reveal(fn));
          const figure = phrase(" ", explorer.side?.name, explorer.graph.figure(fn));
          return el("div", "", link, el("span", "share", figure));
        }),
      ),
    );
    makeOneStop(this.list);
  }
}
