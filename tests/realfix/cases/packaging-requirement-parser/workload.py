from packaging.requirements import Requirement

LINES = [f'package{n}[extra]>=1.{n},<9; python_version >= "3.7"' for n in range(400)]


def run():
    return [Requirement(line) for line in LINES]
