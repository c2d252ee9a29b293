import pint

UNITS = pint.UnitRegistry()


@UNITS.wraps(None, (UNITS.meter, UNITS.second, None), strict=False)
def speed(distance, duration, factor=1.0):
    return factor * distance / duration


DISTANCE, DURATION = 100 * UNITS.meter, 9.6 * UNITS.second


def run():
    return [speed(DISTANCE, DURATION) for _ in range(3600)]
