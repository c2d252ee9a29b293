from jsonpath_ng.parser import JsonPathParser


def run():
    parser = JsonPathParser()
    return [parser.parse(f"$.orders[{n}].lines[*].price") for n in range(50)]
