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

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search instanceof HTMLElement && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
}

function main() {
  /** @type {Page} */
  const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
  document.body.append(
    el(
      "main",
      "",
      el(
        "header",
        "",
        el("span", "brand", el("span", "", "hot"), "pickle"),
        el("span", "inputs", page.title),
        themeButton(),
      ),
      page.report && reportView(page, page.report),
      page.diff && diffView(page, page.diff),
      el("footer", "note", `Made by hotpickle ${page.version}. This file works offline.`),
    ),
  );
  document.addEventListener("keydown", focusSearch);
}

main();
