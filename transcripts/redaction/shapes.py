"""Secrets that their shape gives away: tokens with an issuer's prefix, keys, and credentials in URLs.

Each repeat is bounded, or cannot run over the start of a later attempt and then fail, so time stays linear.
"""

import re
from collections.abc import Iterator

MASK = "[REDACTED]"
Span = tuple[int, int]

# Not \w or \b: Japanese letters are word characters, and they touch a token without a space.
_SAFE = "[A-Za-z0-9_-]"
_ALNUM = "[A-Za-z0-9]"
# Tells a random string from a name such as sk-learn-compatible-estimators.
_RANDOM = rf"(?={_SAFE}{{0,40}}?(?:[0-9][A-Za-z]|[a-z][A-Z]|{_ALNUM}{{20}}))"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE = r"(?:\s|\\[nr]){1,80}(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): \S{1,80})"


def _opening(word_character: str) -> str:
    """Where a word starts, or after an escape such as the \\n of pasted JSON."""
    return rf"(?:(?<!{word_character})|(?<=\\[nrt])|(?<=%3D))"


_START = _opening(_ALNUM)

# Each pattern stands under a piece of text that all its matches hold: looking for that is much faster.
# Where a pattern has a group, only the group is secret.
_TOKENS = {
    "cmem_": rf"cmem_{_SAFE}{{43,}}",
    "sk-": rf"{_START}sk-{_RANDOM}{_SAFE}{{20,}}|sk-(?:ant|proj|svcacct|admin)-{_RANDOM}{_SAFE}{{32,}}",
    "pa-": rf"{_opening(_SAFE)}pa-{_RANDOM}{_SAFE}{{40,}}",
    "gh": rf"gh[pousr]_{_ALNUM}{{20,}}",
    "github_pat_": rf"github_pat_{_RANDOM}[A-Za-z0-9_]{{20,}}",
    "glpat-": rf"glpat-{_SAFE}{{20,}}",
    "xox": r"xox[abceprs]-[0-9][A-Za-z0-9-]{9,}",
    "xapp-": r"xapp-[0-9]-[A-Za-z0-9-]{16,}",
    "AKIA": r"AKIA[A-Z0-9]{16,}",
    "ASIA": rf"{_START}ASIA(?=[A-Z]{{0,15}}[0-9])[A-Z0-9]{{16}}(?!{_ALNUM})",
    "AIza": rf"AIza{_SAFE}{{30,}}",
    "ya29.": rf"ya29\.{_SAFE}{{20,}}",
    "GOCSPX-": rf"GOCSPX-{_SAFE}{{20,}}",
    "k_": rf"{_START}(?:[sr]k_(?:live|test)_{_ALNUM}{{16,}}|gsk_{_ALNUM}{{32,}})",
    "whsec_": rf"whsec_{_ALNUM}{{24,}}",
    "hf_": rf"{_START}hf_{_ALNUM}{{30,}}",
    "npm_": rf"npm_{_ALNUM}{{32,}}",
    "pypi-": rf"pypi-Ag{_SAFE}{{40,}}",
    "xai-": rf"{_START}xai-{_ALNUM}{{32,}}",
    "dapi": rf"{_START}dapi[0-9a-f]{{32,}}",
    "_v1_": r"do[opr]_v1_[0-9a-f]{40,}",
    "shp": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    "lin_api_": rf"lin_api_{_ALNUM}{{32,}}",
    "dckr_pat_": rf"dckr_pat_{_SAFE}{{20,}}",
    "hvs.": rf"{_START}hvs\.{_RANDOM}{_SAFE}{{24,}}",
    "ATATT3": r"ATATT3[A-Za-z0-9_=-]{40,}",
    "SG.": rf"SG\.{_SAFE}{{16,40}}\.{_SAFE}{{16,}}",
    "AGE-SECRET-": r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    "eyJ": rf"{_opening(_SAFE)}eyJ{_SAFE}{{8,}}\.{_SAFE}{{2,}}(?:\.{_SAFE}+){{1,3}}",
    "hooks.slack.com": r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})",
    "/api/webhooks/": rf"/api/webhooks/[0-9]{{6,24}}/({_SAFE}{{30,}})",
    "sig=": r"[?&]sig=([A-Za-z0-9%+/=]{30,})",
    "Signature=": r"Signature=([A-Za-z0-9%+/=]{27,})",
}
_PHRASES = {
    "PRIVATE KEY": rf"-----BEGIN{_KEY_LABEL}(?:(?:(?!-----)[\s\S])*-----END{_KEY_LABEL}|(?:{_KEY_LINE})+)",
    # The password runs to the last @ before the host. Digits and then a slash are a port and a path.
    "://": r"://[^\s/:\[\]]{0,128}:(?![0-9]{1,5}[/?#,)\"']|\$\{|\$[A-Z_]+@|[<{])"
    r"([^\s/]{1,2048}|[^\s@]{1,128})@(?=[\w\[$<{/])",
    "curl ": r"curl [^\n]{0,300}?(?<= )(?:-u ?|--user[ =])[\"']?[^\s:]{1,80}:(?![$<{])([^\s\"']+)",
    "mysql": r"mysql[^\n]{0,200}? -p[\"']?(?![$<{])([^\s\"']{4,})",
}
_PHRASE_RULES = [(clue, re.compile(pattern)) for clue, pattern in _PHRASES.items()]
_ALL_RULES = [(clue, re.compile(pattern)) for clue, pattern in _TOKENS.items()] + _PHRASE_RULES

# Every token holds a long run of these characters. Prose has none, and one search tells.
_RUN_CHARACTERS = bytes(ord("x") if re.match(r"[A-Za-z0-9_%+/=.-]", chr(byte)) else 0 for byte in range(256))
_SHORTEST_RUN = b"x" * 15


def shaped_secrets(text: str) -> Iterator[Span]:
    has_run = _SHORTEST_RUN in text.encode("ascii", "replace").translate(_RUN_CHARACTERS)
    for clue, pattern in _ALL_RULES if has_run else _PHRASE_RULES:
        if clue in text:
            for match in pattern.finditer(text):
                yield match.span(match.lastindex or 0)
