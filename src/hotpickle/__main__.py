"""python -m hotpickle: becomes the command."""

import os
import sys

from ._command import HotpickleError, environment, executable

if __name__ == "__main__":
    try:
        os.execve(executable(), ["hotpickle", *sys.argv[1:]], environment())
    except (HotpickleError, OSError) as error:
        print(f"hotpickle: {error}", file=sys.stderr)
        sys.exit(127)
