from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture
def shared():
    """Third-party reference data, which their licences keep out of the repository."""
    if not SHARED.is_dir():
        pytest.skip("the third-party reference data are not in ../shared")
    return SHARED
