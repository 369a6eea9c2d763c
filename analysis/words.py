"""The words that stand for a tool call when work is compared."""

import re
from sys import intern

from analysis.model import ToolCall

Words = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_]{3,24}")
_PLACEHOLDER = re.compile(r"\[redacted:[^\]]*\]")
_READ = 1500  # characters of each argument and of the prose; a written file would drown the rest
COMMON = frozenset(
    """the and for that this with from have has had was were are not but you your will would can could should now
    then than they them there their what when which while into onto also just only its let see need needs all any
    one two first next some more very been being does did done how why who our out use using used get got may
    still already about after before because instead both each other here these those make sure""".split()  # noqa: SIM905
)


def words_of(call: ToolCall, prose: str) -> Words:
    texts = [value[:_READ] for value in call.arguments.values() if isinstance(value, str)] or [call.subject[:_READ]]
    text = _PLACEHOLDER.sub("", " ".join([*texts, prose[:_READ]])).lower()
    return tuple(intern(word) for word in dict.fromkeys(_WORD.findall(text)) if word not in COMMON)
