import pytest

import ensemble


@pytest.fixture
def load(write, tiny):
    def load(selector="nrs", toml=""):
        folder = write("bot.toml", f"encoder = '{tiny}'\n{toml}").parent
        return ensemble.load(folder, selector=selector, only=[])

    return load
