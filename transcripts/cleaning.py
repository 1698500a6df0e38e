"""Makes any string storable, the same way everywhere, so that a quote still matches its turn."""


def clean(text: str) -> str:
    """Drop NUL and lone surrogates, and end every line with a line feed alone."""
    if not text.isascii():
        # The round trip joins the two halves of a pair, and drops a half that has no partner.
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
