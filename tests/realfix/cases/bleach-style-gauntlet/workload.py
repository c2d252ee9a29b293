import bleach

HTML = '<a style="' + ",".join(["a-a"] * 20) + '^">link</a>'


def run():
    return bleach.clean(HTML, attributes={"a": ["style"]}, styles=["color"])
