import pytest

from crs_core.data.records import Message
from crs_core.understanding.turns import link_messages
from crs_core.understanding.wishes import refused_values

BOTH = ["northforge", "quillworks"]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["A kettle, no Northforge"], ["northforge"]),
        (["Anything but Northforge. Quillworks is fine"], ["northforge"]),
        (["I don’t really like Northforge or Quillworks"], BOTH),
        (["I'm not a big fan of Northforge", "and nothing by Quillworks"], BOTH),
        (["no Northforge", "Actually Northforge will do"], []),
        (["No, Northforge please", "No I like Quillworks"], []),
        (["I haven't tried Northforge", "a piano Quillworks made"], []),
    ],
)
def test_refusals(dataset, said, expected):
    messages = [*(Message("user", text) for text in said), Message("assistant", "no Quillworks")]
    assert refused_values(messages, link_messages(messages, dataset.linker)) == expected
