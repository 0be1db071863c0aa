import pytest

import nncourse as nc


@pytest.fixture(scope="session")
def reader():
    """A short run: 98% is enough to show whether a picture was prepared well."""
    return nc.train_digit_reader(epochs=20)
