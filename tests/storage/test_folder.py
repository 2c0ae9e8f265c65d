import pytest

from ensemble import BotError
from ensemble.storage.folder import SHIPPED, BotFolder


def test_what_is_not_set_is_inherited(write):
    base = write(
        "base/bot.toml",
        """
        extends = "ja"
        deadline = 3
        [agents.aiml]
        files = ["a.aiml"]
        properties = { name = "Pico" }
        """,
    ).parent
    own = write("own/bot.toml", 'extends = "../base"\nagents.aiml.files = ["b.aiml"]').parent
    folder = BotFolder.open(own)
    table = folder.table("agents", "aiml")
    assert (folder.settings.language, folder.settings.deadline) == ("ja", 3)
    assert table.files == [SHIPPED / "ja/rules", base / "a.aiml", own / "b.aiml"]
    assert (table.properties["name"], table.properties["favoritefood"]) == ("Pico", "ラーメン")
    assert folder.stored("selectors", "nrs") == SHIPPED / "ja/selectors/nrs"


def test_a_table_can_start_afresh(write):
    file = write("bot.toml", '[agents.aiml]\ninherit = false\nfiles = ["a.aiml"]')
    table = BotFolder.open(file.parent).table("agents", "aiml")
    assert (table.files, table.model_extra) == ([file.with_name("a.aiml")], {})


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "bot.toml").write_bytes('\ufefflanguage = "ja"\r\ndeadline = 2\r\n'.encode())
    settings = BotFolder.open(tmp_path).settings
    assert (settings.deadline, settings.encoder) == (2, BotFolder.open("ja").settings.encoder)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("deadline = ", "not valid TOML"),
        ("dealine = 3", "no setting 'dealine'"),
        ("deadline = 0", "'deadline' is wrong"),
        ('agents.aiml.ask = "soon"', "'agents.aiml.ask' is wrong"),
        ("format = 2\nnew = 1", "upgrade"),
        ('extends = "."', "circle"),
        ('extends = "gone"', "no bot at"),
        ('extends = "en"\nlanguage = "ja"', "'language' differs"),
    ],
)
def test_a_mistake_is_named(write, toml, cause):
    with pytest.raises(BotError, match=cause):
        BotFolder.open(write("bot.toml", toml).parent)
