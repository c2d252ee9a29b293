"""Runs one of CPython's suites, and saves each test's outcome: unittest_outcomes.py NAME FILE"""

import json
import sys
import unittest
from pathlib import Path


class Outcomes(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.passed = []

    def addSuccess(self, test):
        self.passed.append((test, ""))

    def rows(self):
        kinds = {
            "passed": self.passed,
            "failed": self.failures + self.errors,
            "skipped": self.skipped,
            "failed as expected": self.expectedFailures,
            "passed unexpectedly": [(test, "") for test in self.unexpectedSuccesses],
        }
        return [(test.id(), kind, why) for kind, tests in kinds.items() for test, why in tests]


if __name__ == "__main__":
    from test import support

    support.use_resources = {}  # no network, and nothing else that has to be asked for
    support.verbose = 0
    name, file = sys.argv[1], Path(sys.argv[2]).resolve()
    outcomes = Outcomes()
    unittest.defaultTestLoader.loadTestsFromName(f"test.{name}").run(outcomes)
    file.write_text(json.dumps(outcomes.rows()))
