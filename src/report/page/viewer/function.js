// The table of functions, and the panel about the selected one.
"use strict";

const CALLS_SHOWN = 6;

/** @param {Graph} graph @param {Fn} fn @param {(fn: Fn) => void} select */
function functionLink(graph, fn, select, place = fn.place) {
  const node = button(
    "function",
    () => select(fn),
    el("span", graph.color(fn) ? "dot" : "dot none"),
    el("span", "name", fn.name),
    " ",
    el("span", "place", place),
  );
  node.title = phrase("\n", fn.fullName, fn.file, fn.category);
  return tinted(node, graph.color(fn));
}

/** @param {Graph} graph @param {Maybe} weight @param {string} mark */
function weightCell(graph, weight, mark) {
  if (weight === null) return UNKNOWN;
  return [
    graph.raw.unit !== "percent" && el("span", "amount", graph.amount(weight)),
    el("span", "share", graph.percent(weight, mark)),
  ];
}

/** @param {Graph} graph @param {Slot} slot @param {(fn: Fn) => void} select */
function functionTable(graph, slot, select) {
  /** @type {Column<Fn>[]} */
  const columns = [
    {
      title: graph.isPickle ? "Type" : "Function",
      text: true,
      key: (fn) => fn.name.toLowerCase(),
      cell: (fn) => functionLink(graph, fn, select),
    },
    {
      title: "Own",
      key: (fn) => fn.self,
      cell: (fn) => weightCell(graph, fn.self, graph.mark(fn, false)),
    },
    {
      title: "Total",
      key: (fn) => fn.total,
      cell: (fn) => weightCell(graph, fn.total, graph.mark(fn, true)),
    },
    {
      title: graph.isPickle ? "Count" : "Calls",
      minor: true,
      key: (fn) => fn.calls,
      cell: (fn) => count(fn.calls),
    },
  ];
  /** @param {Fn[]} rest */
  const footer = (rest) => {
    const { unlisted, unlisted_self } = graph.raw;
    const own = sum(rest.map((fn) => fn.self ?? 0));
    return phrase(
      " ",
      rest.length && `${count(rest.length)} more` + (own ? `, own ${graph.amount(own)}.` : "."),
      unlisted && `${count(unlisted)} others, own ${graph.amount(unlisted_self)}, are left out.`,
    );
  };
  const sortBy = graph.functions.some((fn) => fn.self) ? "Own" : "Total";
  const options = { sortBy, slot, shown: 20, footer };
  return new Table(filledColumns(columns, graph.functions), graph.functions, options);
}

/**
 * @param {Graph} graph
 * @param {Fn} fn
 * @param {"callers" | "callees"} which
 * @param {(fn: Fn) => void} select
 */
function callTable(graph, fn, which, select) {
  const titles = graph.isPickle ? ["Included in", "Includes"] : ["Called by", "Calls"];
  const calls = graph.calls(fn, which);
  /** @param {Call} call */
  const mark = (call) => graph.mark(which === "callers" ? fn : call.fn, true);
  /** @type {Column<Call>[]} */
  const columns = [
    {
      title: titles[Number(which === "callees")],
      text: true,
      key: (call) => call.fn.name,
      cell: (call) => functionLink(graph, call.fn, select),
    },
    {
      title: "Total",
      key: (call) => call.total,
      cell: (call) => weightCell(graph, call.total, mark(call)),
    },
    { title: "Times", minor: true, key: (call) => call.calls, cell: (call) => count(call.calls) },
  ];
  const options = { sortBy: "Total", shown: CALLS_SHOWN };
  return calls.length > 0 && new Table(filledColumns(columns, calls), calls, options).node;
}

/** @param {Graph} graph @param {Fn} fn @param {Site[]} sites @param {(fn: Fn) => void} select */
function functionPanel(graph, fn, sites, select) {
  /** @param {string} name @param {string} value @param {string} detail */
  const figure = (name, value, detail) =>
    el("div", "", el("dt", "", name), el("dd", "", value, el("small", "", detail)));
  /** @param {string} name @param {Maybe} weight @param {boolean} inclusive */
  const cost = (name, weight, inclusive) =>
    weight !== null &&
    figure(
      name,
      graph.percent(weight, graph.mark(fn, inclusive)),
      graph.raw.unit === "percent" ? "" : graph.amount(weight),
    );
  const recursive = isRecursive(fn);
  const tables = [callTable(graph, fn, "callers", select), callTable(graph, fn, "callees", select)];
  const notes = [
    fn.scaled && "Sampled natively and scaled to fit its Python caller, so these are estimates.",
    recursive && "It is recursive, so the times of its callers and callees overlap.",
    !tables.some(Boolean) && !graph.isPickle && "No callers or callees are known.",
    graph.raw.edges_pruned && "The lightest calls of this profile are left out.",
  ].filter(Boolean);
  return [
    el(
      "h3",
      "",
      fn.name,
      fn.category && tinted(el("span", "chip", fn.category), graph.colors.get(fn.category)),
    ),
    el(
      "p",
      "path",
      fn.file ? fn.file + (fn.line ? `:${fn.line}` : "") : graph.isPickle ? fn.place : fn.kind,
    ),
    el(
      "dl",
      "figures",
      cost("Total", fn.total, true),
      cost("Own", fn.self, false),
      fn.calls !== null &&
        figure(
          graph.isPickle ? "Count" : "Calls",
          count(fn.calls),
          recursive ? `${count(fn.outerCalls)} outermost` : "",
        ),
    ),
    ...sites.map(sourceLine),
    new Sandwich(graph, fn, select).node,
    ...tables,
    notes.length > 0 && el("p", "note", notes.join(" ")),
  ];
}
