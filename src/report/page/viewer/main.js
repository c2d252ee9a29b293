// Reads the data and builds the page.
"use strict";

function themeButton() {
  const root = document.documentElement;
  const isDark = () =>
    root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
  const node = button(
    "",
    () => {
      root.dataset.theme = isDark() ? "light" : "dark";
    },
    "◐",
  );
  node.title = node.ariaLabel = "Switch between light and dark";
  return node;
}

/** A notebook is told that the page has started, and answers with its theme. */
function followNotebookTheme() {
  let told = ""; // a repeat must not undo the reader's own switch
  addEventListener("message", ({ source, data }) => {
    if (
      source === window.parent &&
      ["light", "dark"].includes(data?.theme) &&
      data.theme !== told
    ) {
      document.documentElement.dataset.theme = told = data.theme;
    }
  });
  window.parent.postMessage({ hotpickle: "started" }, "*");
}

const SHORTCUTS = new Map([
  ["/", "input[type=search]"],
  ["g", ".flame"],
  ["t", ".columns > :first-child tbody [tabindex='0']"],
  ["s", ".panel"],
]);

/** @param {KeyboardEvent} event */
function takeShortcut(event) {
  const selector = SHORTCUTS.get(event.key);
  const isTyping = event.target instanceof HTMLInputElement && event.target.type === "search";
  if (!selector || isTyping || !isPlainKey(event)) return;
  const target = [...document.querySelectorAll(selector)].find((node) => node.clientHeight);
  if (target instanceof HTMLElement) {
    event.preventDefault();
    target.focus();
  }
}

/** @param {Page} page */
function footer(page) {
  const keys = "Keys: `/` search, `g` graph, `t` table, `s` the selected function, `Esc` back.";
  const made = `Made by hotpickle ${page.version}. This file works offline.`;
  return el("footer", "note", el("p", "minor", prose(keys)), el("p", "", made));
}

function main() {
  /** @type {Page} */
  const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const graphs = page.graphs.map((raw, index) => new Graph(raw, index));
  const brand = el("span", "brand", el("span", "", "hot"), "pickle");
  const header = el("header", "", brand, el("span", "inputs", page.title), themeButton());
  const body = el("div", "");
  const build = () =>
    fill(
      body,
      page.report && reportView(page, page.report, graphs),
      page.diff && diffView(page, page.diff, graphs),
    );
  build();
  document.body.append(el("main", "", header, body, footer(page)));
  Place.onJump(build);
  document.addEventListener("keydown", takeShortcut);
  if (IS_FRAMED) followNotebookTheme();
}

main();
