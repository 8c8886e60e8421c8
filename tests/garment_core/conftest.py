import numpy as np
import pytest

from benchmarks.designs import sample_body_measurements
from garment_core.random_designs import sample_design


@pytest.fixture(scope="session")
def people():
    """The measurements of ten bodies: short and tall, very slim and very heavy, and between."""
    return sample_body_measurements(np.random.default_rng(1), 10)


@pytest.fixture(scope="session")
def designs():
    """Six hundred seeded random designs."""
    return [sample_design(np.random.default_rng([1, index])) for index in range(600)]
