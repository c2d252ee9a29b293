from fpdf import FPDF, TitleStyle


def run():
    pdf = FPDF()
    pdf.set_font("Helvetica", size=11)
    pdf.set_section_title_styles(
        TitleStyle("Helvetica", "B", 16, t_margin=4, l_margin=10, b_margin=2)
    )
    pdf.add_page()
    for number in range(50):
        pdf.start_section(f"Chapter {number}")
        pdf.cell(text="Nothing to report.", new_x="LMARGIN", new_y="NEXT")
    return pdf.output()
