from detector.judges.local.judge import DEFAULT_MODEL, LocalJudge

__all__ = ["DEFAULT_MODEL", "LocalJudge"]
