import pytest

from training.dataset.generate import generate_dataset


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """The directory of a data set of two outfits. The second run extends the first one's shard."""
    directory = tmp_path_factory.mktemp("dataset")
    generate_dataset(directory, 1, seed=5)
    generate_dataset(directory, 2, seed=5)
    return directory
