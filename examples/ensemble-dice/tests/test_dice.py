from ensemble_dice import Dice

from ensemble.testing import check_agent


def test_it_rolls_only_when_asked():
    check_agent(Dice, answers=["Roll a die, please"], abstains=["I like rock and roll"])


def test_the_number_of_sides_is_a_setting():
    assert check_agent(Dice, ["roll the dice"], settings={"sides": 1}) == [["You rolled 1."]]
