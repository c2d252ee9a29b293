// What only a pickle has: its paths, its globals, a store's keys, and findings about its bytes.
"use strict";

/** What has a headline: each file of one pickle, and each store as a whole. */
function pickleSubjects(/** @type {Page} */ page) {
  const { pickles = [], stores = [] } = page.inspected?.[0] ?? {};
  const inStores = new Set(stores.map((store) => store.path));
  return [
    ...stores.map((store) => ({ ...store, ...store.whole })),
    ...pickles.filter((pickle) => !inStores.has(pickle.path)),
  ];
}

/** A report on a pickle has only the graph to take paths from. @param {Graph} graph */
function pathsOfBoxes(graph) {
  return graph
    .boxes(true)
    .flatMap((box) =>
      box.fn && box.path
        ? { path: box.path, type: box.fn.fullName, count: null, bytes: box.total }
        : [],
    );
}

/** @param {PickleFinding[]} findings */
function pickleFindings(findings) {
  const items = findings.map(({ id, message, saves_bytes }) => {
    const saves = saves_bytes && `Can save about ${amount(saves_bytes, "bytes")}.`;
    const note = el("p", "note", phrase(DOT, id, saves));
    return el("div", "advice", el("p", "", prose(message)), note);
  });
  return items.length > 0 && section("Findings", el("div", "card findings", items));
}

/**
 * A table that a search narrows, of rows with a name, a count and perhaps a size.
 * @template {{count: Maybe, bytes?: number}} Row
 * @param {Explorer} explorer
 * @param {{title: string, rows: Row[], total: number}} list
 * @param {Column<Row>} first
 */
function pickleTable(explorer, { title, rows, total }, first) {
  /** @param {Row} row */
  const size = ({ bytes = 0 }) => [
    el("span", "amount", amount(bytes, "bytes")),
    el("span", "share", percent(bytes / total)),
  ];
  /** @type {Column<Row>[]} */
  const columns = [
    { ...first, text: true },
    { title: "Count", key: (row) => row.count, cell: (row) => count(row.count) },
    { title: "Total", key: (row) => row.bytes ?? null, cell: size },
  ];
  const slot = new Place(explorer.graph.index).slot(`sort-${title.toLowerCase()}`);
  const table = new Table(filledColumns(columns, rows), rows, { sortBy: "Total", slot, shown: 10 });
  explorer.onSearch.set(title, (matches) =>
    table.setRows(rows.filter((row) => matches?.fit(String(first.key(row)).toLowerCase()) ?? true)),
  );
  return rows.length > 0 && section(title, el("div", "card", table.node));
}

/** @param {Explorer} explorer @param {PicklePath[]} rows @param {number} total */
function pathSection(explorer, rows, total) {
  /** @param {PicklePath} row */
  const zoom = ({ path, type }) => {
    const boxes = explorer.graph.boxes(true).filter((box) => box.fn?.fullName === type);
    const box = boxes.find((each) => each.path === path);
    if (box) explorer.flame?.enter(box);
    explorer.flame?.view.focus();
  };
  /** @param {PicklePath} row */
  const cell = (row) => {
    const what = el("span", "place", phrase(" ", row.type, row.dtype, row.shape));
    return button("function path-link", () => zoom(row), el("span", "name", row.path), " ", what);
  };
  const first = { title: "Path", key: (/** @type {PicklePath} */ row) => row.path ?? "$", cell };
  return pickleTable(explorer, { title: "Paths", rows, total }, first);
}

/** @param {Explorer} explorer @param {Anatomy} subject */
function keySection(explorer, { patterns = [], bytes }) {
  return pickleTable(
    explorer,
    {
      title: "Keys",
      rows: patterns,
      total: Math.max(bytes, sum(patterns.map((row) => row.bytes))),
    },
    { title: "Pattern", key: (row) => row.pattern, cell: (row) => el("span", "name", row.pattern) },
  );
}

/** @param {Explorer} explorer @param {Anatomy} subject */
function globalSection(explorer, { globals, bytes }) {
  const risky = [...globals].sort((a, b) => Number(!a.risk) - Number(!b.risk));
  return pickleTable(
    explorer,
    { title: "Globals", rows: risky, total: bytes },
    {
      title: "Imported by loading it",
      key: (row) => row.name,
      cell: (row) => [el("span", "name", row.name), " ", row.risk && el("b", "worse", row.risk)],
    },
  );
}

/** @param {Page} page @param {Report_} report @param {Graph} graph */
function pickleView(page, report, graph) {
  const explorer = new Explorer(graph, new Place(graph.index), []);
  const subjects = pickleSubjects(page);
  const [top, lists] = [el("div", ""), el("div", "")];
  /** @param {Anatomy | undefined} subject */
  const show = (subject) => {
    const verdict = subject?.headline ?? report.profiles[graph.raw.profile].verdict;
    fill(top, headline(verdict), profileFacts(graph), pickleFindings(subject?.findings ?? []));
    const paths = subject?.paths ?? pathsOfBoxes(graph);
    fill(
      lists,
      subject && keySection(explorer, subject),
      pathSection(explorer, paths, subject?.bytes ?? graph.raw.total),
      subject && globalSection(explorer, subject),
    );
    explorer.showMatches(explorer.matches);
  };
  const names = subjects.map((subject) => subject.path);
  const slot = new Place(graph.index).slot("file", true);
  const files = choices("tabs", names, {
    names,
    usual: names[0],
    slot,
    show: (i) => show(subjects[i]),
  });
  return [
    subjects.length > 1 && files,
    top,
    warningList(report.warnings),
    flameSection([explorer], subjects.length > 1 ? "What fills them all" : "What fills it"),
    lists,
    explorer.functionSection(),
  ];
}
