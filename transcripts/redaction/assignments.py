"""Secrets that their name gives away: `password=…`, "the API key is …", an Authorization header."""

import re
from collections.abc import Callable, Iterator

from transcripts.redaction.shapes import MASK, Span

# Only this much of a value is looked at before it is accepted, which keeps the time linear.
_JUDGED = 200

_LINK = (
    r"(?:\\?[\"'`]|\*\*)?\]?(?:"
    r"(?P<sign>[ \t]{0,20}(?:=>|:=|=(?!=)|:(?!:)|：|＝)(?:\*\* )?[ \t]{0,20})"
    r"|(?P<verb>(?: (?:for|of|on|to)(?: [^\s,;]{1,40}){1,5}?)?"
    r" (?:is|was|ist|est|es)(?: now| still| set to)?:? {1,4}| to | ?[はが][ 、]?)"
    r"|(?P<space> )"
    r")"
)
_PASSWORD = re.compile(
    r"(?:pass(?:word|wd|phrase|code|wort|(?<=_pass))|pwd|kennwort|contraseña|mot de passe|パスワード|密码)"
    + _LINK
)
_KEY = re.compile(
    r"(?:token|secret|credentials?"
    r"|key(?:(?<=api.key)|(?<=apikey)|(?<=access.key)|(?<=accesskey)|(?<=accountkey)|(?<=secret.key)"
    r"|(?<=secretkey)|(?<=private.key)|(?<=signing.key)|(?<=encryption.key)|(?<=license.key)|(?<=master.key))"
    r"|トークン|apiキー)" + _LINK
)
_AUTHORIZATION = re.compile(
    r"authorization\\?[\"']?\]?[ \t]{0,4}[:=][ \t]{0,4}\\?[\"']?"
    r"(?P<scheme>(?:bearer|basic|token|apikey|bot) {1,4})?"
)
_BEARER = re.compile(r"bearer {1,4}")

_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", '\\"': '\\"'}
# A bare value ends at a space, a quote, Japanese or Chinese text, or the next pair of a query or DSN.
_BARE = re.compile(r"(?:(?![&;,][A-Za-z_]{1,30}=|\)?\]\()[^\s\"`\u2010-\u2027\u3000-\u9fff\uff00-\uffef])+")
_CREDENTIAL = re.compile(r"[A-Za-z0-9._~+/=:-]+")
_CLOSING_PUNCTUATION = ".,;:?)]}'\\"
_CLAUSE_END = re.compile(r"[ \t]{0,4}(?:$|[\n.,;!)\u3000-\u9fff]|(?:and|for|on|now|but|so)\b)")

_REFERENCE = re.compile(
    r"\$(?:[{(]|[A-Z_]+$|[a-z_]+$)|[<{%\[(]|(?:~|\.{1,2})?/[\w.-]+/|[A-Za-z]:\\|https?://|[*•x.…-]+$"
    r"|[A-Za-z_][A-Za-z_.]*(?:[(\[](?:$|[\"'a-zA-Z_)])|<[A-Z])"
    r"|(?:self|this|os|env|process|settings|config|cfg|args|opts|request|req|secrets|var|user|form)\.[A-Za-z_]"
)
_NAME = re.compile(r"[A-Za-z_.-]*(?:pass(?:word|wd)|token|secret|api_?key)[A-Za-z_.]*", re.IGNORECASE)
_CONSTANT = re.compile(r"[A-Z]+(?:_[A-Z]+)+")
_PLAIN_WORD = re.compile(r"[^\W\d_][a-zà-ÿ]*(?:['-][a-z]+)*|[A-Z]{1,6}|[0-9]{1,3}(?:-[0-9a-z-]+|\+)?")
_DESCRIPTION_ENDING = re.compile(r"(?:ed|ing|ly|[ai]ble|ive|ous|less|ful|ory|tion|al|ent|ant|ic)$")
_ALGORITHM = re.compile(
    r"(?:sha|md|aes|rsa|base|utf|argon|pbkdf|hs|rs|oauth)-?[0-9]{1,4}(?:id|-[a-z]+)?|1password"
)
_KEYWORDS = frozenset({"none", "null", "nil", "true", "false", "undefined", "str", "string", "required"})
_DESCRIPTIONS = re.compile(
    "a|an|the|this|that|it|in|on|at|to|of|for|from|not|no|yes|now|never|always|also|only|just|still|too|very"
    "|same|set|reset|sent|kept|held|shown|hidden|given|taken|chosen|written|known|unknown|stolen|forgotten"
    "|lost|gone|wrong|right|correct|incorrect|valid|invalid|empty|blank|weak|strong|short|long|old|new|bad"
    "|good|fine|ok|okay|safe|unsafe|secure|insecure|private|public|plain|plaintext|text|here|there|above"
    "|below|elsewhere|unique|random|stale|temporary|necessary|ready|simple|complex|mine|yours|ours|unset"
    "|what|where|see|ask|use|bcrypt|scrypt|broken|login|log|sign|access|continue|connect|unlock|vault"
)


def assigned_secrets(text: str) -> Iterator[Span]:
    # The dotted capital I is the one letter whose lower case is longer, which would shift every position.
    folded = text.replace("İ", "I").lower()
    for clues, pattern, find_value in _RULES:
        if any(map(folded.__contains__, clues)):
            position = 0
            while name := pattern.search(folded, position):
                span = find_value(text, name)
                position = span[1] if span else name.end()
                if span:
                    yield span


def _password(text: str, name: re.Match[str]) -> Span | None:
    span, quoted = _value(text, name.end())
    value = text[span[0] : span[1]]
    if not value or _stands_for_a_secret(value):
        return None
    if quoted and not name["space"]:
        return span
    if name["sign"] == "=" or (name["space"] and _is_option(text, name)):
        secret = not value.startswith("-")
    elif name["space"] or name["verb"] == " to ":
        secret = len(value) >= 6 and _is_random(value)
    elif _PLAIN_WORD.fullmatch(value):
        # "The password is swordfish." gives one away, and "the password is rotated weekly" does not.
        secret = _could_be_a_password(value.lower()) and bool(_CLAUSE_END.match(text, span[1]))
    else:
        secret = len(value) >= 4
    return _whole(text, span, quoted) if secret else None


def _key(text: str, name: re.Match[str]) -> Span | None:
    span, quoted = _value(text, name.end())
    value = text[span[0] : span[1]]
    if len(value) < 8 or " " in value or _stands_for_a_secret(value):
        return None
    if name["sign"] or _is_option(text, name):
        in_env_file = name["sign"] == "=" and text[name.start() : name.end()].isupper()
        secret = _is_random(value) or in_env_file or (quoted and len(value) >= 16)
    else:
        secret = len(value) >= (20 if name["space"] else 12) and _is_random(value) and "/" not in value[:12]
    return _whole(text, span, quoted) if secret else None


def _header(text: str, name: re.Match[str]) -> Span | None:
    found = _CREDENTIAL.match(text, name.end(), name.end() + _JUDGED)
    value = found[0].rstrip(".:") if found else ""
    if not value or _stands_for_a_secret(value):
        return None
    if name.groupdict().get("scheme"):
        secret = len(value) >= 16 or (len(value) >= 6 and not _PLAIN_WORD.fullmatch(value))
    else:
        secret = len(value) >= 16 and _is_random(value)
    whole = _CREDENTIAL.match(text, name.end()) if secret else None
    return (name.end(), name.end() + len(whole[0].rstrip(".:"))) if whole else None


def _value(text: str, start: int) -> tuple[Span, bool]:
    """The beginning of the value at `start`, and whether it stands in quotes."""
    for opening, closing in _QUOTES.items():
        if text.startswith(opening, start):
            start += len(opening)
            end = text.find(closing, start, start + _JUDGED)
            # A value does not open with a space: that quote closes a prompt such as "Password: ".
            if end >= 0 and "\n" not in text[start:end] and text[start] not in " ),":
                return (start, end), True
            break
    return _bare(text, start, start + _JUDGED), False


def _bare(text: str, start: int, limit: int) -> Span:
    found = _BARE.match(text, start, limit)
    return start, start + (len(found[0].rstrip(_CLOSING_PUNCTUATION)) if found else 0)


def _whole(text: str, span: Span, quoted: bool) -> Span:
    return span if quoted else _bare(text, span[0], len(text))


def _is_option(text: str, name: re.Match[str]) -> bool:
    word_start = text[max(0, name.start() - 20) : name.start()].rpartition(" ")[2]
    return word_start.startswith("--")


def _stands_for_a_secret(value: str) -> bool:
    """A mask, placeholder, variable, path or piece of code, where the secret itself could have stood."""
    return bool(
        MASK[:-1] in value
        or value.lower() in _KEYWORDS
        or _REFERENCE.match(value)
        or _CONSTANT.fullmatch(value)
        or _ALGORITHM.fullmatch(value.lower())
        or (len(value) <= 40 and _NAME.fullmatch(value) and (value.lower() == "password" or "_" in value))
    )


def _could_be_a_password(word: str) -> bool:
    return len(word) >= 4 and not _DESCRIPTIONS.fullmatch(word) and not _DESCRIPTION_ENDING.search(word)


def _is_random(value: str) -> bool:
    has_letter_and_digit = re.search("[A-Za-z]", value) and re.search("[0-9]", value)
    return bool(has_letter_and_digit) or len(re.findall("[a-z][A-Z]", value)) >= 5


_RULES: list[tuple[tuple[str, ...], re.Pattern[str], Callable[[str, re.Match[str]], Span | None]]] = [
    (("pass", "pwd", "kennwort", "contraseña", "パスワード", "密码"), _PASSWORD, _password),
    (("token", "secret", "credential", "key", "トークン", "キー"), _KEY, _key),
    (("authorization",), _AUTHORIZATION, _header),
    (("bearer",), _BEARER, _header),
]
