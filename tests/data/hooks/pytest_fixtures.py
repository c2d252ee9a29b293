# needs: pytest
# run: -m pytest -q -p no:cacheprovider
import copy

import pytest


@pytest.fixture(scope="session")
def shared():
    yield copy.deepcopy(1)
    copy.deepcopy(1)


@pytest.fixture
def own(shared):
    copy.deepcopy(1)  # => deepcopy 1 in pytest_fixtures.py::test_first


def test_first(own):  # => 1 request pytest_fixtures.py::test_first
    pass


@pytest.mark.parametrize("number", [1])
def test_last(shared, number):  # => 1 request pytest_fixtures.py::test_last[1]
    copy.deepcopy(1)  # => deepcopy 1 in pytest_fixtures.py::test_last[1]
