from multipart.multipart import parse_options_header

HEADER = 'application/x-www-form-urlencoded; !="' + "\\" * 32


def run():
    return parse_options_header(HEADER)
