from jinja2 import Environment

TEMPLATE = Environment().from_string("<p>{{ comment | urlize }}</p>")
COMMENT = "see www.example.org and wait" + "." * 5900 + "done"


def run():
    return TEMPLATE.render(comment=COMMENT)
