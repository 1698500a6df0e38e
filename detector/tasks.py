"""The detector's jobs, under the names by which anyone may enqueue them."""

from detector import checking, extraction, sweep
from detector.suggestions import nightly
from foundation.jobs.runner import handles

handles("extract_turns")(extraction.extract)
handles("check_item")(checking.check_item)
handles("sweep")(sweep.sweep)
handles("sweep_pairs")(sweep.queue_far_pairs)
handles("judge_pairs")(sweep.judge_far_pairs)
handles("suggest_entities")(nightly.suggest_entities)
