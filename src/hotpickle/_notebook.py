"""A result as a notebook shows it: plain HTML, which the page replaces wherever scripts may run."""

from __future__ import annotations

import html

# Without allow-same-origin the page cannot reach the notebook, and no style crosses either way.
FRAME = (
    '<iframe title="hotpickle" sandbox="allow-scripts allow-downloads" srcdoc="{}" '
    'style="width:100%;height:720px;border:0;resize:vertical"></iframe>'
)

# A page says when it has started. It is then told the theme, and again whenever that changes.
SCRIPT = """<script>
window.hotpickleListens ??= (() => {
  const frames = () => [...document.querySelectorAll(".hotpickle > iframe")];
  const tell = () => {
    const { jpThemeLight: jupyter, vscodeThemeKind: code } = document.body.dataset;
    const light = jupyter ? jupyter === "true" : code?.includes("light");
    const theme = light === undefined ? null : light ? "light" : "dark";
    for (const frame of frames()) frame.contentWindow?.postMessage({ theme }, "*");
  };
  addEventListener("message", ({ source }) => {
    const frame = frames().find((each) => each.contentWindow === source);
    if (!frame) return;
    frame.previousElementSibling.hidden = true;
    tell();
  });
  new MutationObserver(tell).observe(document.body, { attributes: true });
  return true;
})();
</script>"""


def show(page: str, text: str | None) -> str:
    """The plain part is the text if one is given, else what the page says without scripts."""
    plain = page.partition("<noscript><main>")[2].partition("</main>")[0]
    if text is not None:
        plain = f"<pre>{html.escape(text)}</pre>"
    frame = FRAME.format(html.escape(page))
    return f'<div class="hotpickle"><div>{plain}</div>{frame}</div>{SCRIPT}'
