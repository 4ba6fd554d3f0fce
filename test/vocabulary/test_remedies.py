import re
from itertools import product

from system1_agent.vocabulary import Hold, remedies


def test_the_command_for_a_hold_is_the_one_that_its_remedy_quotes():
    for rule, hold in product(remedies._REMEDIES, Hold):
        quoted = re.findall('"(.+?)"', remedies.remedy(rule, hold))
        assert remedies.command_for(rule, hold) == "".join(quoted)
