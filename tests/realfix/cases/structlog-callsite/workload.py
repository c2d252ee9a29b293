import io

import structlog

LOG = structlog.wrap_logger(
    structlog.PrintLogger(io.StringIO()),
    processors=[
        structlog.processors.add_log_level,
        structlog.processors.CallsiteParameterAdder(),
        structlog.processors.JSONRenderer(),
    ],
)


def run():
    log = LOG.bind(service="shop")
    for number in range(5000):
        log.info("order placed", order=number)
