import docx

TABLE = docx.Document().add_table(rows=72, cols=5)


def run():
    for number, row in enumerate(TABLE.rows):
        for cell in row.cells:
            cell.text = str(number)
