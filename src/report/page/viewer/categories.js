// The categories, and for the chosen one its advice, its causes and its contents.
"use strict";

const ROWS_SHOWN = 5;

/** @param {Cost} cost */
function costBar(cost) {
  const open = cost.certainty === "at-least" || cost.certainty === "estimate";
  return open ? bar(cost.share) : bar(cost.low, cost.high);
}

/** @param {Child | Child[]} label @param {Cost} cost */
function costRow(label, cost) {
  const range = certaintyOf(cost) === "bounded" && `${percent(cost.low)} to ${percent(cost.high)}`;
  return el(
    "li",
    "",
    el("span", "label", label),
    costBar(cost),
    el("span", { class: "share", title: certaintyInWords(cost) }, briefCost(cost)),
    range && el("small", "range", range),
  );
}

/**
 * @template {{share: number}} Row
 * @param {string} title
 * @param {Row[]} rows
 * @param {(row: Row) => HTMLElement} item
 */
function shareList(title, rows, item) {
  const items = rows.filter((row) => row.share >= LEAST_SHARE).map(item);
  const rest = items.splice(ROWS_SHOWN);
  return (
    items.length > 0 &&
    el(
      "div",
      "",
      el("h4", "", title),
      el("ul", "shares", items),
      rest.length > 0 &&
        el("details", "", el("summary", "", "Smaller ones"), el("ul", "shares", rest)),
    )
  );
}

/** @param {string} title @param {Part[]} parts */
function partList(title, parts) {
  return shareList(title, parts, (part) => costRow(part.name, part));
}

/** A row's function, at the line of its call. @param {Explorer} explorer @param {Caller} row */
function callerLink(explorer, row) {
  const fn = explorer.graph.find(row);
  const line = row.site?.line ?? row.call_line;
  const place = line ? fn?.place.replace(/(:\d+)?$/, `:${line}`) : fn?.place;
  return fn
    ? functionLink(explorer.graph, fn, () => explorer.reveal(fn), place)
    : el("span", "name", row.name);
}

/** @param {Explorer} explorer @param {string} title @param {FunctionCost[]} rows */
function functionList(explorer, title, rows) {
  return shareList(title, rows, (row) => {
    const perhaps = row.named === "possible" && el("i", "", "perhaps");
    const item = costRow([perhaps, callerLink(explorer, row)], row);
    if (row.site?.others) item.append(el("small", "doubt", `one of ${row.site.others + 1} lines`));
    return item;
  });
}

/**
 * A summary has the callers that may be named, and an explanation all of them. One that is in your
 * code is listed once.
 * @param {Graph} graph @param {Category | Explanation} category
 */
function causesOf(graph, category) {
  /** @param {FunctionCost} row */
  const isShown = (row) => row.named !== null || "callees" in category;
  const origins = category.origins.filter(isShown);
  const listed = new Set(origins.map((row) => graph.find(row)));
  const blame = category.blame.filter((row) => isShown(row) && !listed.has(graph.find(row)));
  return { origins, blame };
}

/** @param {Graph} graph @param {Category} category */
function categoryHeading(graph, category) {
  const { calls, outer_calls } = category;
  const facts = [
    graph.raw.unit !== "percent" && amountWithUnit(graph.weight(category.value), graph.raw.unit),
    certaintyInWords(category),
    outer_calls &&
      counted(outer_calls, "call") +
        (calls && calls > outer_calls ? `, ${count(calls)} with recursion` : ""),
  ];
  const title = `${category.name} ${briefCost(category)}`;
  return el("h3", "", el("span", "dot"), title, el("small", "", phrase(DOT, ...facts)));
}

/** For a table without callers, which says nothing else about a category. */
function memberList(/** @type {Explorer} */ explorer, /** @type {Category} */ category) {
  const { graph } = explorer;
  const items = graph.functions
    .filter((fn) => fn.category === category.name)
    .sort((a, b) => (b.total ?? 0) - (a.total ?? 0))
    .slice(0, ROWS_SHOWN)
    .map((fn) => {
      const link = functionLink(graph, fn, () => explorer.reveal(fn));
      const share = (fn.total ?? fn.self ?? 0) / graph.raw.total;
      return el(
        "li",
        "",
        el("span", "label", link),
        bar(share),
        el("span", "share", graph.figure(fn)),
      );
    });
  return (
    items.length > 0 && el("div", "", el("h4", "", "Its functions"), el("ul", "shares", items))
  );
}

/** @param {Explorer} explorer @param {Category} category @param {Finding[]} above those in view */
function categoryPanel(explorer, category, above) {
  const { origins, blame } = causesOf(explorer.graph, category);
  const site = origins[0]?.site ?? blame[0]?.site;
  const said = new Set(above.flatMap((finding) => finding.advice.map((advice) => advice.text)));
  const shown = above.flatMap((finding) => [finding.site, finding.your_code?.site]);
  const isShown = shown.some((each) => each?.path === site?.path && each?.line === site?.line);
  /** @param {boolean} yours */
  const owned = (yours) => origins.filter((row) => row.yours === yours);
  const lists = [
    functionList(explorer, "Called by", blame),
    functionList(explorer, "Your code", owned(true)),
    functionList(explorer, "Library code", owned(false)),
    category.parts.length > 1 && partList("Parts", category.parts),
    functionList(explorer, "Inside", category.inside),
    partList("Includes", category.nested),
  ].filter(Boolean);
  return [
    categoryHeading(explorer.graph, category),
    site && !isShown && sourceLine(site),
    ...category.advice.filter((advice) => !said.has(advice.text)).map(adviceItem),
    el("div", "lists", lists.length ? lists : memberList(explorer, category)),
  ];
}

/** @param {Explorer} explorer @param {Category[]} all @param {Finding[]} above */
function categorySection(explorer, all, above) {
  const { colors, raw, index } = explorer.graph;
  const categories = all.filter((category) => category.share >= LEAST_SHARE);
  if (!categories.length) return null;
  const panel = el("div", "card category");
  const labels = categories.map((category) => {
    const name = el("span", "label", el("span", "dot"), category.name);
    const share = el("span", "share", briefCost(category));
    return tinted(el("span", "entry", name, costBar(category), share), colors.get(category.name));
  });
  const list = choices("categories", labels, {
    names: categories.map((category) => category.name),
    usual: raw.leading ?? categories[0].name,
    slot: new Place(index).slot("category", true),
    show: (chosen) => {
      const category = categories[chosen];
      fill(tinted(panel, colors.get(category.name)), categoryPanel(explorer, category, above));
      panel.scrollIntoView({ block: "nearest" });
    },
  });
  const note =
    "Categories nest, so shares need not add up. ≥\u00a0is a lower bound, ≈\u00a0an estimate.";
  const side = el("div", "card side", list, el("p", "note", note));
  return section("Categories", el("div", "overview", side, panel));
}
