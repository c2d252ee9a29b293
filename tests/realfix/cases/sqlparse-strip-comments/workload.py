import sqlparse

QUERY = "select id /* header" + "\r\n" * 20 + "end */ from orders"


def run():
    return sqlparse.format(QUERY, strip_comments=True)
