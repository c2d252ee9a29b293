def run():
    import dateparser

    return dateparser.parse
