import sys
from importlib import import_module
from pathlib import Path

HEAD = """from import_tracker import lazy_import_errors
with lazy_import_errors():
    import missing_extra
"""
BODY = "".join(f"@missing_extra.task\ndef job{n}(): pass\n" for n in range(69))
Path("jobs.py").write_text(HEAD + BODY)
sys.path.append(str(Path.cwd()))
import_module("import_tracker")


def run():
    return import_module("jobs")
