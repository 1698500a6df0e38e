from evaluation import reports
from evaluation.rates import Rate
from evaluation.scoring.calibration import Setting
from evaluation.scoring.scores import Mistake, Scores
from foundation import config

FIGURES = {"precision": Rate(0, 0), "recall": Rate(7, 10)}


def setting(**rules):
    counts = {"mean_candidates": 2.5, "max_candidates": 4}
    scores = Scores(figures={"candidate_recall": Rate(9, 10)}, counts=counts)
    return Setting(config.current().candidates.model_copy(update=rules), scores)


def test_json_has_plain_numbers_on_top_even_with_nothing_to_count():
    document = reports.scores_json(Scores(figures=FIGURES, counts={}))

    assert (document["precision"], document["recall"]) == (0, 0.7)
    assert document["figures"]["precision"] == {"value": None, "count": 0, "total": 0, "interval": None}


def test_text_gives_counts_and_intervals_and_no_escape_sequences():
    loud = "\x1b[2Jloud"
    misses = [Mistake([loud], loud, {"fact": loud})]
    text = reports.scores_text(
        Scores(figures=FIGURES, counts={"items": 3}, by_tag={loud: FIGURES}, misses=misses)
    )

    assert text.splitlines()[-1].split() == ["Recall", "0.700", "0.40-0.89", "7/10"]
    assert "\x1b" not in text
    assert text.count("loud") == 4


def test_proposed_lines_are_a_valid_instance_yaml(tmp_path):
    text = reports.calibration_text({"current": setting(), "proposed": setting(top_k=3, floor=0.45)})
    (path := tmp_path / "instance.yaml").write_text(text.split("\n\n")[-1])

    assert config.load(path).candidates == setting(top_k=3, floor=0.45).rules


def test_calibration_says_when_no_setting_is_enough():
    settings = {"current": setting(), "widest": setting(top_k=200)}

    assert "No top_k and floor keep candidate recall above 95%" in reports.calibration_text(settings)
    assert reports.calibration_json(settings)["proposed"] is None
