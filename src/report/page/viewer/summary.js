// The verdict, the categories, and for the chosen one its advice and its causes.
"use strict";

const LEAST_SHARE = 0.0005; // anything smaller prints as 0.0%
const ROWS_SHOWN = 5;

/** @param {Cost} cost */
function costBar(cost) {
  const open = cost.certainty === "at-least" || cost.certainty === "estimate";
  return open ? bar(cost.share) : bar(cost.low, cost.high);
}

/** @param {Child} label @param {Cost} cost */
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

/** @param {Explorer} explorer @param {string} title @param {Portion[]} portions */
function portionList(explorer, title, portions) {
  return shareList(title, portions, (portion) => {
    const fn = explorer.graph.find(portion);
    const line = portion.site?.line ?? portion.call_line;
    const place = line ? fn?.place.replace(/(:\d+)?$/, `:${line}`) : fn?.place;
    const link = fn && functionLink(explorer.graph, fn, () => explorer.reveal(fn), place);
    return costRow(link ?? portion.name, portion);
  });
}

/** @param {Advice} advice */
function adviceItem({ text, unsafe, measured, acts_on }) {
  const note = phrase(
    " ",
    unsafe && `Beware: ${unsafe}.`,
    `Acts on ${briefCost(acts_on)}.`,
    measured && `Measured on an example: ${measured}.`,
  );
  return el("div", "advice", el("p", "", prose(text)), el("p", "note", prose(note)));
}

/** @param {Explorer} explorer @param {Category} category */
function categoryPanel(explorer, category) {
  const { graph } = explorer;
  const { blame, origins, calls, outer_calls } = category;
  const site = origins[0]?.site ?? blame[0]?.site;
  const sameCauses = origins.every(
    (row, i) => blame[i] && graph.find(row) === graph.find(blame[i]),
  );
  const facts = [
    amountWithUnit(graph.weight(category.value), graph.raw.unit),
    certaintyInWords(category),
    outer_calls &&
      counted(outer_calls, "call") +
        (calls && calls > outer_calls ? `, ${count(calls)} with recursion` : ""),
  ];
  return [
    el(
      "h3",
      "",
      el("span", "dot"),
      `${category.name} ${briefCost(category)}`,
      el("small", "", phrase("  ·  ", ...facts)),
    ),
    site && sourceLine(site),
    ...category.advice.map(adviceItem),
    el(
      "div",
      "lists",
      portionList(explorer, "Called by", blame),
      !sameCauses && portionList(explorer, "From your code", origins),
    ),
  ];
}

/** @param {Explorer} explorer @param {Category} category */
function categoryContents(explorer, category) {
  return [
    category.parts.length > 1 && partList(`Parts of ${category.name}`, category.parts),
    portionList(explorer, `Inside ${category.name}`, category.inside),
    partList("Other categories beneath it", category.nested),
  ];
}

/** @param {Explorer} explorer @param {Profile} profile */
function categoryOverview(explorer, profile) {
  const { colors } = explorer.graph;
  const categories = profile.categories.filter((category) => category.share >= LEAST_SHARE);
  const others = [
    profile.commands.length > 1 && partList("Commands, by own cost", profile.commands),
    profile.modules.length > 1 && partList("Shared objects, by own cost", profile.modules),
  ].filter(Boolean);
  const ownCosts = others.length > 0 && el("div", "card lists", others);
  if (!categories.length) return ownCosts;
  const panel = el("div", "card category");
  const contents = el("div", "contents");
  const labels = categories.map((category) =>
    tinted(
      el(
        "span",
        "entry",
        el("span", "label", el("span", "dot"), category.name),
        costBar(category),
        el("span", "share", briefCost(category)),
      ),
      colors.get(category.name),
    ),
  );
  const list = choices(
    "categories",
    labels,
    (index) => {
      const category = categories[index];
      fill(tinted(panel, colors.get(category.name)), categoryPanel(explorer, category));
      fill(tinted(contents, colors.get(category.name)), categoryContents(explorer, category));
    },
    Math.max(
      categories.findIndex((category) => category.name !== "wait"),
      0,
    ),
  );
  const note = "Categories nest, so shares need not add up. ≥ is a lower bound, ≈ an estimate.";
  const side = el(
    "div",
    "card side",
    el("h4", "", "Categories"),
    list,
    el("p", "note", note),
    contents,
  );
  return el("div", "overview", panel, side, ownCosts);
}

/** @param {Finding[]} findings */
function findingsCard(findings) {
  return (
    findings.length > 0 &&
    el(
      "div",
      "card findings",
      el("h4", "", "Findings"),
      findings.map(({ id, message, pickle, saves_bytes }) =>
        el(
          "div",
          "advice",
          el("p", "", prose(message)),
          el(
            "p",
            "note",
            phrase(" · ", pickle, id, saves_bytes && `saves about ${amount(saves_bytes, "bytes")}`),
          ),
        ),
      ),
    )
  );
}

/** @param {Page} page @param {Combined} row */
function combinedCard(page, row) {
  const views = page.graphs.filter((raw) => !raw.joined && row.shares[raw.profile] !== null);
  const parts = views.flatMap((raw) =>
    (page.report?.profiles[raw.profile].categories ?? [])
      .filter((category) => category.name === row.category)
      .map((category) => ({ ...category, name: graphName(raw) })),
  );
  const card = el(
    "div",
    "card",
    el("h3", "", el("span", "dot"), row.category),
    el(
      "div",
      "lists",
      partList("Its share of each profile", parts),
      shareList("Its native time, by function", row.native, ({ name, module, share }) =>
        costRow(el("span", "", el("span", "name", name), " ", el("span", "place", module)), {
          value: share,
          share,
          low: share,
          high: share,
          certainty: "exact",
        }),
      ),
    ),
  );
  return tinted(card, new Map(Object.entries(views[0]?.colors ?? {})).get(row.category));
}

/** @param {Page} page @param {Report_} report @param {RawGraph} raw */
function profileView(page, report, raw) {
  const profile = report.profiles[raw.profile];
  const explorer = new Explorer(new Graph(raw), profile.categories);
  const combined = report.combined.filter(
    (row) =>
      (row.shares[raw.profile] ?? 0) >= 0.01 && row.shares.every((share) => (share ?? 1) >= 0.001),
  );
  const evidence = { stacks: "whole stacks", edges: "callers and callees", flat: "a table" };
  return [
    ...headline(profile.verdict),
    el(
      "p",
      "facts",
      phrase(
        "  ·  ",
        amountWithUnit(raw.total, raw.unit),
        raw.samples !== null && raw.unit !== "samples" && counted(raw.samples, "sample"),
        counted(raw.functions.length + raw.unlisted, explorer.graph.noun),
        raw.method !== "stored" && `${raw.method}, known from ${evidence[raw.evidence]}`,
      ),
    ),
    categoryOverview(explorer, profile),
    explorer.graph.isPickle && findingsCard(page.findings ?? []),
    warningList(report.warnings),
    flameSection([explorer]),
    combined.length > 0 &&
      section(
        "Python and native",
        el(
          "div",
          "cards",
          combined.map((r) => combinedCard(page, r)),
        ),
      ),
    explorer.tables,
  ];
}

/** @param {Page} page @param {Report_} report */
function reportView(page, report) {
  const body = el("div", "");
  const tabs = choices("tabs", page.graphs.map(graphName), (index) =>
    fill(body, profileView(page, report, page.graphs[index])),
  );
  return [page.graphs.length > 1 && tabs, body];
}
