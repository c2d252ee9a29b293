import io

from PyPDF2 import PdfReader, PdfWriter

WRITER = PdfWriter()
WRITER.add_blank_page(200, 200)
FILE = io.BytesIO()
WRITER.write(FILE)
PADDED = FILE.getvalue() + b"\0" * 200_000


def run():
    return [len(PdfReader(io.BytesIO(PADDED)).pages) for _ in range(3)]
