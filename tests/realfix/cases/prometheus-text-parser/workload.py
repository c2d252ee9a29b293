from prometheus_client.parser import text_string_to_metric_families

SAMPLE = 'http_requests_total{{namespace="production",pod="web-{0}",path="/api/v1/orders"}} {0}\n'
TEXT = "# TYPE http_requests_total counter\n" + "".join(map(SAMPLE.format, range(15000)))


def run():
    return list(text_string_to_metric_families(TEXT))
