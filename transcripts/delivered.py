"""The marks on what `pull` delivers, by which a pasted copy is told from a person's own words."""

import re

BEGIN, END = "<!-- corpmem:begin -->", "<!-- corpmem:end -->"
OPENS, CLOSES = "[cmem]", "[/cmem]"

# Each search ends at the next opening mark, which keeps the time linear.
_BLOCK = re.compile(rf"{BEGIN}(?:(?!{BEGIN}).)*?{END}|{BEGIN}|{END}", re.DOTALL)
_WHOLE_LINE = re.compile(r"(?:[-*•] )?\[cmem\](?:(?!\[cmem\]|\n\n).)*?\[/cmem\]", re.DOTALL)
_PART_OF_A_LINE = re.compile(r"(?:[-*•] )?\[cmem\].*|^.*\[/cmem\]", re.MULTILINE)


def without_delivered(text: str) -> str:
    """Cuts out a delivered block or line, also a re-wrapped or half one, and keeps the words around it."""
    if "corpmem:" in text:
        text = _BLOCK.sub("\n", text)
    if "cmem]" in text:
        text = _PART_OF_A_LINE.sub("", _WHOLE_LINE.sub("\n", text))
    return text
