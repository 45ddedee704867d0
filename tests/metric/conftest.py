import pytest

from metric.toy import Toy


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture(params=[False, True], ids=["worktree", "in-place"])
def in_place(request):
    return request.param
