from premailer import transform

STYLE = "<style>td {color: #333; padding: 4px} .price {font-weight: bold}</style>"
ROW = '<tr><td style="width: 80%">Tea</td><td class="price" style="text-align: right">4</td></tr>'
PAGE = f"<html><head>{STYLE}</head><body><table>{ROW * 20}</table></body></html>"


def run():
    return [transform(PAGE) for _ in range(24)]
