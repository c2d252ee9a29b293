from importlib import import_module

from pyfakefs.fake_filesystem_unittest import Patcher

for name in (
    "asyncio",
    "argparse",
    "http.server",
    "logging.handlers",
    "multiprocessing.pool",
    "tarfile",
    "zipfile",
    "pdb",
):
    import_module(name)


def run():
    for _ in range(51):
        with Patcher() as patcher:
            patcher.fs.create_file("/data/notes.txt", contents="notes")
