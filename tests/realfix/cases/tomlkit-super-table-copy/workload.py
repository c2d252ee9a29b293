import tomlkit

TEXT = "".join(f'[sites.shop{n}.database]\nhost = "db{n}"\nport = 5432\n\n' for n in range(60))


def run():
    return tomlkit.parse(TEXT)
