from poetry.core.packages.dependency import Dependency
from poetry.core.version.markers import parse_marker

MARKERS = [
    'python_version >= "3.8" and python_version < "4.0"',
    'sys_platform == "win32" or platform_machine == "arm64"',
    'python_version < "3.11" and implementation_name == "cpython"',
]
Dependency("first", "*").marker = parse_marker('os_name == "nt"')


def run():
    for number in range(500):
        Dependency(f"package{number}", "^1.2").marker = MARKERS[number % 3]
