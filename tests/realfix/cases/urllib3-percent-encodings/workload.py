from urllib3.util import parse_url

URL = "http://127.0.0.1/search?q=" + "%c3%a9t%c3%a9%20" * 2000


def run():
    return parse_url(URL)
