"""Linux on aarch64 is run under qemu. macOS is only compiled and linked."""

import re
import shlex
import shutil
import struct
import subprocess
import zipfile
from pathlib import Path

import cross
import pytest
from command import BINARY, ROOT
from installing import ENVIRONMENT, built_wheel, check_same_results, program, sh, system_python

BUILD = Path(BINARY).parent.relative_to(ROOT)
ARM_PACKAGES = ["python3", "libpython3-dev", "libcmocka-dev", "libstdc++6", "liblz4-1", "libzstd1"]

pytestmark = pytest.mark.xdist_group("platforms")


@pytest.fixture(scope="module")
def arm_root(tmp_path_factory):
    """The system's packages for arm64, unpacked with an apt state of their own."""
    work = tmp_path_factory.mktemp("arm")
    for folder in "lists/partial", "archives/partial":
        (work / folder).mkdir(parents=True)
    (work / "status").touch()
    settings = ["APT::Architecture=arm64", "APT::Architectures=arm64", "Debug::NoLocking=1"]
    settings += [f"Dir::State={work}", f"Dir::State::status={work}/status", f"Dir::Cache={work}"]
    apt = [program("apt-get"), *(f"-o{setting}" for setting in settings)]
    sh(*apt, "update")
    sh(*apt, "install", "-y", "--download-only", "--no-install-recommends", *ARM_PACKAGES)
    for package in work.glob("archives/*.deb"):
        sh("dpkg-deb", "--extract", package, work / "root")
    return work / "root"


def qemu(root):
    return [program("qemu-aarch64"), "-L", str(root)]


def test_the_unit_tests_pass_on_aarch64(arm_root):
    """They embed the unpacked Python. It is the system's version, so that can compile for it."""
    build, libraries = BUILD / "linux-aarch64", arm_root / "usr/lib/aarch64-linux-gnu"
    make = cross.make_command("linux-aarch64", BUILD)
    (headers,) = arm_root.glob("usr/include/python3.*")
    shutil.copy(arm_root / "usr/include/aarch64-linux-gnu" / headers.name / "pyconfig.h", headers)
    shutil.copy(arm_root / "usr/include/cmocka.h", ROOT / build / "system")
    shutil.copy(libraries / "libcmocka.so", ROOT / build / "system")
    (ROOT / build / "python.libs").write_text(str(libraries / f"lib{headers.name}.so"))
    (ROOT / build / "python_build.h").write_text(
        f'#define HP_PYTHON_HOME "{arm_root}/usr"\n'
        f'#define HP_PYTHON_EXECUTABLE "{arm_root}/usr/bin/python3"\n'
    )
    make += [f"--assume-old={build}/python_build.h", f"PYTHON={system_python()}"]
    make += [f"PYTHON_HEADERS={headers}", f"RUN_WITH={shlex.join(qemu(arm_root))}"]
    printed = sh("sh", "-c", '"$@" 2>&1', "sh", *make, "test-unit", cwd=ROOT)
    assert printed.count("[  PASSED  ]") == len(list(ROOT.glob("tests/unit/test_*.c")))


def test_the_aarch64_wheel_gives_the_same_results(arm_root, tmp_path):
    python = tmp_path / "python"
    emulated = shlex.join([*qemu(arm_root), f"{arm_root}/usr/bin/python3"])
    python.write_text(f'#!/bin/sh\nexec {emulated} "$@"\n')
    python.chmod(0o755)
    wheel, platform = built_wheel("manylinux_2_17_aarch64"), "aarch64-manylinux_2_17"
    install = ["pip", "install", "--no-cache", "--python-platform", platform, "--target", tmp_path]
    sh(program("uv"), *install, wheel)
    check_same_results(*qemu(arm_root), tmp_path / "bin" / "hotpickle", HOTPICKLE_PYTHON=python)


def test_the_macos_wheel_holds_signed_arm64_code():
    """Apple silicon runs nothing that has no signature."""
    mach_o, arm64, code_signature = 0xFEEDFACF, 0x0100000C, 0x1D
    with zipfile.ZipFile(built_wheel("macosx_11_0_arm64")) as wheel:
        names = [name for name in wheel.namelist() if name.endswith((".so", "scripts/hotpickle"))]
        files = list(map(wheel.read, names))
    files += [path.read_bytes() for path in (ROOT / BUILD).glob("macos-arm64/src/*/*.so")]
    assert len(files) == 3
    for file in files:
        magic, processor, _, _, count = struct.unpack_from("<5I", file)
        assert (magic, processor) == (mach_o, arm64)
        kinds, at = [], 32
        for _ in range(count):
            kind, size = struct.unpack_from("<2I", file, at)
            kinds.append(kind)
            at += size
        assert code_signature in kinds


@pytest.mark.parametrize("folder", ["src", "sampler"])
def test_macos_lacks_no_function_but_pythons(folder, tmp_path):
    """A module may leave any name unresolved, so the same objects are linked without that leave."""
    build = ROOT / BUILD / "macos-arm64"
    objects = [path for path in (build / folder).rglob("*.o") if path.name != "launcher.o"]
    objects += [build / "assets.o", build / "rules.o"] if folder == "src" else []
    link = [*cross.compiler(cross.PLATFORMS["macos-arm64"]), "-shared", f"-L{build}/system", "-lz"]
    link += [*objects, "-o", tmp_path / "linked"]
    said = subprocess.run(link, env=ENVIRONMENT, capture_output=True, text=True).stderr
    missing = re.findall(r"undefined symbol: _(\w+)", said)
    assert missing and [name for name in missing if not name.startswith(("Py", "_Py"))] == []
