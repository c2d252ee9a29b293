// A report: for each profile the verdict, the findings, the categories and the explorer.
"use strict";

/** @param {Profile} profile */
function ownersSection({ commands, modules }) {
  const lists = [
    commands.length > 1 && partList("By command", commands),
    modules.length > 1 && partList("By shared object", modules),
  ].filter(Boolean);
  return lists.length > 0 && section("Own time", el("div", "card lists owners", lists));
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
function combinedSection(page, report, raw) {
  const cards = report.combined
    .filter((row) => row.shares[raw.profile] !== null)
    .filter((row) => row.shares.every((share) => (share ?? 1) >= LEAST_SHARE))
    .map((row) => combinedCard(page, row));
  return cards.length > 0 && section("Python and native", el("div", "cards", cards));
}

/** @param {Graph} graph */
function profileFacts({ raw, noun, isPickle }) {
  const evidence = { stacks: "whole stacks", edges: "callers and callees", flat: "a table" };
  const facts = [
    raw.unit !== "percent" && MARKS[raw.own_certainty] + amountWithUnit(raw.total, raw.unit),
    raw.samples !== null && raw.unit !== "samples" && counted(raw.samples, "sample"),
    counted(raw.functions.length + raw.unlisted, noun),
    !isPickle && `${raw.method}, known from ${evidence[raw.evidence]}`,
  ];
  return el("p", "facts", phrase(DOT, ...facts));
}

/** What `explain` was asked about. @param {Explorer} explorer @param {Explanation} subject */
function explanationCard(explorer, subject) {
  const paths = shareList("Heaviest paths", subject.paths, (path) =>
    costRow(el("span", "name frames", path.frames.join(" › ")), path),
  );
  const lists = [
    functionList(explorer, "Its functions", subject.functions),
    functionList(explorer, "Calls directly", subject.callees),
  ];
  const parts = [...categoryPanel(explorer, subject, []), el("div", "lists", lists), paths];
  const card = el("div", "card category explanation", parts);
  return tinted(card, explorer.graph.colors.get(subject.name));
}

/** @param {Page} page @param {Report_} report @param {Graph} graph */
function profileView(page, report, graph) {
  const { raw } = graph;
  const profile = report.profiles[raw.profile];
  const subject = graph.index === page.first ? page.explanation : undefined;
  const findings = subject ? [] : profile.findings;
  const blamed = [
    ...(subject?.functions.slice(0, 1) ?? []),
    ...findings.flatMap((finding) => [finding, finding.your_code ?? []].flat()),
    ...[subject ?? [], profile.categories].flat().flatMap((each) => {
      const { blame, origins } = causesOf(graph, each);
      return [...blame, ...origins];
    }),
  ];
  const explorer = new Explorer(graph, new Place(graph.index), blamed);
  return [
    ...headline(subject ? page.verdict : profile.verdict),
    profileFacts(graph),
    filterNotice(page),
    subject && explanationCard(explorer, subject),
    findingSection(explorer, findings),
    !subject && requestSection(profile),
    warningList(report.warnings),
    !subject && categorySection(explorer, profile.categories, findings.slice(0, FINDINGS_SHOWN)),
    flameSection([explorer]),
    explorer.functionSection(),
    combinedSection(page, report, raw),
    raw.evidence === "stacks" && payloadSection(report.sites),
    !subject && operationSection(profile),
    ownersSection(profile),
  ];
}

/** @param {Page} page @param {Report_} report @param {Graph[]} graphs */
function reportView(page, report, graphs) {
  const body = el("div", "");
  const tabs = choices("tabs", page.graphs.map(graphName), {
    names: graphs.map((graph) => String(graph.index)),
    usual: String(page.first),
    slot: new Place().slot("tab", true),
    show: (index) => {
      const view = graphs[index].isPickle && !page.explanation ? pickleView : profileView;
      fill(body, view(page, report, graphs[index]));
    },
  });
  return [graphs.length > 1 && tabs, body];
}
