from tornado.httputil import parse_cookie

HEADER = 'theme=dark; state="' + '\\"a' * 10000 + '"'


def run():
    return parse_cookie(HEADER)
