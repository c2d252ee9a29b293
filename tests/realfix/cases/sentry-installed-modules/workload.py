import sys
from pathlib import Path

import sentry_sdk

# Build tools such as Bazel give each package its own entry in sys.path.
for number in range(200):
    folder = Path(f"site{number}/package{number}-1.0.dist-info")
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text(f"Name: package{number}\nVersion: 1.0\n")
    sys.path.append(str(folder.parent))


def run():
    sentry_sdk.init(transport=lambda event: None)
    sentry_sdk.capture_message("started")
