import io

from fpdf import FPDF
from pdfminer.high_level import extract_text_to_fp
from pdfminer.layout import LAParams

PDF = FPDF(format="A3")
PDF.set_font("Helvetica", size=6)
PDF.add_page()
for cell in range(150):
    PDF.text(10 + cell % 12 * 22, 10 + cell // 12 * 9, str(cell))
DATA = bytes(PDF.output())


def run():
    extract_text_to_fp(io.BytesIO(DATA), io.StringIO(), laparams=LAParams())
