import os

from transcripts import find_transcripts


def make(root, names):
    for age, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
        os.utime(root / name, (2000 - age, 2000 - age))
    return [root / name for name in names]


def test_a_folder_gives_its_candidates_newest_first(tmp_path):
    wanted = [
        "z.jsonl",
        ".codex/a/r.jsonl.zst",
        "EXPORT.ZIP",
        "lanes/CLAUDE.local.md",
        "x/conversations.json",
    ]
    clutter = ["s/subagents/a.jsonl", "s/tool-results/a.json", "memory/a.json", ".git/a.json", "._z.jsonl"]
    make(tmp_path, [*clutter, "a.png", "README.md", "backup.tar.gz", "x/users.json", "sessions-index.json"])
    expected = make(tmp_path, wanted)
    assert find_transcripts(tmp_path) == expected


def test_a_file_gives_itself_whatever_its_name(tmp_path):
    [path] = make(tmp_path, ["subagents/notes.txt"])
    assert find_transcripts(path) == [path]


def test_a_missing_path_is_returned_so_that_it_gets_reported(tmp_path):
    assert find_transcripts(tmp_path / "gone") == [tmp_path / "gone"]


def test_a_link_back_up_is_not_followed(tmp_path):
    expected = make(tmp_path, ["a.jsonl"])
    (tmp_path / "loop").symlink_to(tmp_path)
    assert find_transcripts(tmp_path) == expected
