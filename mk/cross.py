"""Build wheels into dist/ with zig, on Linux: cross.py BUILD_DIR [PLATFORM|all]

zig brings the headers of macOS and of old C libraries. BUILD_DIR must have the manuals, since a
command for another platform cannot be asked for them.
"""

from __future__ import annotations

import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import needs


class Platform(NamedTuple):
    zig: str
    tag: str
    system: str = "Linux"


PLATFORMS = {
    "linux-x86_64": Platform("x86_64-linux-gnu.2.17", "manylinux_2_17_x86_64"),
    "linux-aarch64": Platform("aarch64-linux-gnu.2.17", "manylinux_2_17_aarch64"),
    "macos-arm64": Platform("aarch64-macos.11.0", "macosx_11_0_arm64", "Darwin"),
}

# Not CFLAGS, which is meant for this machine. At -O0 zig adds a sanitizer unless told not to.
OPTIMISE = os.environ.get("WHEEL_CFLAGS", "-O2")


def compiler(target: Platform) -> list[str]:
    package = importlib.util.find_spec("ziglang")
    if not package or not package.origin:
        sys.exit("This needs zig: pip install -r requirements/wheel.txt")
    return [str(Path(package.origin).with_name("zig")), "cc", "-target", target.zig]


def copy_python_headers(to: Path) -> None:
    """The stable ABI is the same on all three. Debian's pyconfig.h only picks one by platform."""
    ours = needs.python_headers()
    shutil.copytree(ours, to, dirs_exist_ok=True)
    real = ours.parent / str(sysconfig.get_config_var("MULTIARCH")) / ours.name / "pyconfig.h"
    config = (real if real.exists() else ours / "pyconfig.h").read_text()
    (to / "pyconfig.h").write_text(re.sub(r"#define HAVE_CRYPT_H .*", "", config))


def make_zlib_stand_in(target: Platform, system: Path) -> None:
    """Only its name and its functions' names reach the wheel; every system has the real one."""
    source = "#include <zlib.h>"
    used = subprocess.check_output([*needs.toolchain(), "-M", "-xc", "-"], input=source, text=True)
    for header in re.findall(r"\S+/z(?:lib|conf)[\w-]*\.h", used):
        shutil.copy2(header, system)
    names = set(re.findall(r"ZEXPORT\s+(\w+)", (system / "zlib.h").read_text()))
    (system / "z.c").write_text("".join(f"void {name}(void) {{}}\n" for name in sorted(names)))
    named = ["-o", str(system / "libz.so"), "-Wl,-soname,libz.so.1"]
    if target.system == "Darwin":
        named = ["-o", str(system / "libz.dylib"), "-install_name", "/usr/lib/libz.1.dylib"]
    subprocess.run([*compiler(target), "-shared", str(system / "z.c"), *named], check=True)


def make_command(name: str, build: Path) -> list[str]:
    """How to run make for that platform. It builds in a folder of that name below `build`."""
    target, system = PLATFORMS[name], build / name / "system"
    copy_python_headers(system / "python")
    make_zlib_stand_in(target, system)
    settings = {
        "BUILD": build / name,
        "SYSTEM": target.system,
        "CC": " ".join(compiler(target)),
        "AR": f"{compiler(target)[0]} ar",
        "CFLAGS": f"{OPTIMISE} -g0 -fno-sanitize=undefined -fvisibility=hidden",
        "WERROR": 1,
        "CPPFLAGS": f"-isystem {system}",
        "LDFLAGS": f"-L{system} -s",
        "PYTHON": sys.executable,
        "PYTHON_HEADERS": system / "python",
    }
    return ["make", "-s", f"-j{os.cpu_count()}", *(f"{k}={v}" for k, v in settings.items())]


def build_wheel(name: str, build: Path) -> None:
    print(f"  WHEEL   {name}", flush=True)
    environment = {**os.environ, "MAKEFLAGS": "", "HOTPICKLE_BUILD": str(build / name)}
    subprocess.run([*make_command(name, build), "wheel-files"], env=environment, check=True)
    shutil.copytree(build / "share", build / name / "share", dirs_exist_ok=True)
    shutil.rmtree(build / name / "setuptools", ignore_errors=True)
    tag = f"-C--build-option=--plat-name={PLATFORMS[name].tag}"
    command = [sys.executable, "-m", "build", "--wheel", tag]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    print(*Path("dist").glob(f"*{PLATFORMS[name].tag}.whl"))


def main(build: str, chosen: str = f"linux-{platform.machine()}") -> None:
    if sys.platform != "linux" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit("This needs Linux and an ordinary Python; `pip wheel .` builds for this machine.")
    if chosen not in ("all", *PLATFORMS):
        sys.exit(f"PLATFORM is one of {', '.join(PLATFORMS)}, not {chosen}")
    try:
        for name in PLATFORMS if chosen == "all" else [chosen]:
            build_wheel(name, Path(build))
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
