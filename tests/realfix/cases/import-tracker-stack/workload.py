import sys
from importlib import import_module
from pathlib import Path

HEAD = "from import_tracker import lazy_import_errors\nwith lazy_import_errors():\n    import missing_extra\n"
BODY = "".join(f"@missing_extra.task\ndef job{n}(): pass\n" for n in range(69))
Path("jobs.py").write_text(HEAD + BODY)
sys.path.append(str(Path.cwd()))
import_module("import_tracker")


def run():
    return import_module("jobs")
