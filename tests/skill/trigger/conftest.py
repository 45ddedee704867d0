import pytest

from support.choosing import make_library


@pytest.fixture
def library(tmp_path):
    return make_library(tmp_path / "skills")
