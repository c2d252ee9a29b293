from bs4 import BeautifulSoup

ROWS = "\n".join(f"<tr><td>{n}</td> <td><a href='/{n}'>item</a></td></tr>" for n in range(400))


def run():
    return BeautifulSoup(f"<html><body><table>{ROWS}</table></body></html>", "html.parser")
