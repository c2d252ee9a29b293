import tomlkit

LOCK = tomlkit.parse(
    "".join(
        f'[[package]]\nname = "package{n}"\nversion = "1.{n}"\noptional = false\n'
        for n in range(300)
    )
)


def run():
    return [LOCK.unwrap() for _ in range(50)]
