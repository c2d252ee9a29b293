def run():
    import sqlglot

    return sqlglot.parse_one("SELECT 1")
