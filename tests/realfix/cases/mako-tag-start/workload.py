from mako.exceptions import MakoException
from mako.template import Template

UNCLOSED = "<%def " + " ".join(f'a{n}="x"' for n in range(20)) + " $"


def run():
    try:
        return Template(UNCLOSED)
    except MakoException:
        return None
