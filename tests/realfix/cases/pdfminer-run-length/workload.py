from pdfminer.pdftypes import PDFStream
from pdfminer.psparser import LIT

IMAGE = (b"\x3f" + bytes(range(64)) + b"\xf0\xff") * 2200 + b"\x80"


def run():
    return PDFStream({"Filter": LIT("RunLengthDecode")}, IMAGE).get_data()
