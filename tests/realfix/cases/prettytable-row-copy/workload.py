from datetime import date

from prettytable import PrettyTable

TABLE = PrettyTable(["id", "name", "joined", "score"])
TABLE.add_rows([[n, f"user{n}", date(2020, 1, 1 + n % 28), n / 7] for n in range(18000)])


def run():
    return TABLE.get_csv_string()
