from markdown_it import MarkdownIt

TEXT = "See [1.0].\n\n" + "".join(
    f"[1.{n}]: https://example.test/releases/1.{n}\n" for n in range(300)
)


def run():
    return MarkdownIt().render(TEXT)
