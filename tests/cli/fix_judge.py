"""What `fix` makes of every site in a program, however cheap: it watches, proposes and checks, but
neither samples nor times. So the programs of the tests can be tiny, and noise cannot fail them.

    fix_judge.py FOLDER EDIT[,EDIT] SCRIPT [FILE...]
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from command import BINARY, ROOT

SOURCE = ROOT / "src"


def judge(folder, wanted, script, *others):
    from hotpickle_find import fitting, is_candidate
    from hotpickle_patch import Site
    from hotpickle_project import Project
    from hotpickle_rewrite import patched
    from hotpickle_runs import Run, Runner
    from hotpickle_source import Source
    from hotpickle_trial import Trial

    project = Project([script, *others], [script, *others], Source)
    edits = [__import__(path.stem) for path in sorted(folder.glob("hotpickle_edit_*.py"))]
    nodes = [node for path in (script, *others) for node in project.source(path).nodes]
    sites = [Site(project, node, {0: 1}, collecting=0.5) for node in filter(is_candidate, nodes)]
    trial = Trial(Runner(folder, [sys.executable, script], 100), Run(0, 0, 0, 0, {}), "", len)
    trial.watch(fitting(sites, edits))
    assert not trial.warnings, trial.warnings
    patches = [patch for patch in trial.propose() if patch.id in wanted]
    rows = [(site, edit, why, None) for site, edit, why in trial.rejected]
    for patch in patches:
        why = trial.check((patch,))
        text = None if why else patched(patch.site.source, [patch])[0].data.decode("latin-1")
        rows.append((patch.site, patch.id, why or patch.why, text))
    return [dict(id=edit, line=s.node.lineno, why=why, patched=text) for s, edit, why, text in rows]


if __name__ == "__main__":
    scripts = Path(sys.argv[1])
    if not scripts.exists():
        subprocess.run([BINARY, "record", "--prepare", "-o", f"{scripts}.prepared"], check=True)
        Path(f"{scripts}.prepared", ".hotpickle").rename(scripts)
        (scripts / "settings").write_text("mode=patch")
        for folder in ("python/scripts", "inside/probes", "fix/scripts"):
            for path in SOURCE.glob(f"{folder}/*.py"):
                shutil.copy(path, scripts / f"hotpickle_{path.name}")
    sys.path.insert(0, str(scripts))
    print(json.dumps(judge(scripts, sys.argv[2].split(","), *sys.argv[3:])))
