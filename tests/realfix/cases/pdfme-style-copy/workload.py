import io

from pdfme import build_pdf

ROWS = [[str(n), f"item {n}", "3", "4.50"] for n in range(82)]


def run():
    build_pdf({"sections": [{"content": [{"table": ROWS}]}]}, io.BytesIO())
