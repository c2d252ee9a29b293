import io

import pikepdf
from pypdf import PdfReader

FILE = io.BytesIO()
with pikepdf.new() as pdf:
    for _ in range(1000):
        pdf.add_blank_page()
    pdf.save(FILE, object_stream_mode=pikepdf.ObjectStreamMode.generate)


def run():
    return [page.mediabox for page in PdfReader(FILE).pages]
