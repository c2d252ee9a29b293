import dateparser

DATES = [f"{1 + n % 28} March {1950 + n % 70} 10:{n % 60:02}" for n in range(200)]
dateparser.parse(DATES[0])


def run():
    return [dateparser.parse(date) for date in DATES]
