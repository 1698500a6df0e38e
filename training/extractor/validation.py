"""Scores trained weights on the held-out rows, through the code that the product runs."""

from collections.abc import Iterator
from pathlib import Path

from detector.extractors.local.spans import Span
from detector.extractors.local.tagger import Tagger
from foundation.providers.local.checkpoint import DEFAULT_MODEL
from training.extractor.rows import Fact, Row

THRESHOLDS = (-2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5)


def report(weights: Path, written: list[Row], real: list[Row]) -> Iterator[str]:
    """The table to choose the extractor's two thresholds from. A span is right if it overlaps a quote."""
    tagger = Tagger(DEFAULT_MODEL, weights)
    on_written = [(row, tagger.candidates(row.before, row.text)) for row in written if not row.taken_back]
    on_real = [(row, tagger.candidates(row.before, row.text)) for row in real]
    facts, real_facts = (sum(len(row.facts) for row in rows) for rows in (written, real))
    yield f"{len(on_written)} written turns with {facts} facts; {len(real)} real turns with {real_facts}"
    yield "logit  precision  recall  type  domain | junk per 100  found"
    for threshold in THRESHOLDS:
        kept = [(row, [span for span in spans if span.logit >= threshold]) for row, spans in on_written]
        pairs = [pair for row, spans in kept for pair in _matches(row, spans)]
        items, matched = max(sum(len(spans) for _, spans in kept), 1), max(len(pairs), 1)
        types = sum(fact.type == span.detection_type for fact, span in pairs)
        domains = sum(
            span.domain_logits[fact.domain] == max(span.domain_logits.values()) for fact, span in pairs
        )
        counts = [(row, sum(span.logit >= threshold for span in spans)) for row, spans in on_real]
        junk = sum(count for row, count in counts if not row.facts and not row.unclear)
        found = sum(count > 0 for row, count in counts if row.facts)
        yield (
            f"{threshold:5.1f} {len(pairs) / items:10.2f} {len(pairs) / facts:7.2f} {types / matched:5.2f}"
            f" {domains / matched:7.2f} | {100 * junk / len(real):12.1f} {found / real_facts:6.2f}"
        )
    followed = [row for row in written if row.after]
    right = sum(tagger.is_taken_back(row.before, row.text, row.after) == row.taken_back for row in followed)
    yield f"Taken back or not: {right} of {len(followed)} right"


def _matches(row: Row, spans: list[Span]) -> Iterator[tuple[Fact, Span]]:
    unused = list(spans)
    for fact in row.facts:
        start = row.text.index(fact.quote)
        for span in unused:
            if span.start < start + len(fact.quote) and start < span.end:
                unused.remove(span)
                yield fact, span
                break
