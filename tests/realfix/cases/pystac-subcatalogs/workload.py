from datetime import datetime

import pystac

CATALOG = pystac.Catalog("scenes", "Satellite scenes")
for number in range(600):
    CATALOG.add_item(
        pystac.Item(
            f"scene{number}", None, None, datetime(2015 + number % 5, 1 + number % 12, 1), {}
        )
    )


def run():
    return CATALOG.generate_subcatalogs("${year}/${month}")
