import pytest

import nncourse as nc


@pytest.fixture(scope="session")
def reader():
    return nc.train_digit_reader()
