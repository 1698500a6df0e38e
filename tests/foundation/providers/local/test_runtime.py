import os
import subprocess
import sys
from pathlib import Path

import pytest

from foundation.errors import ConfigError, ProviderError
from foundation.providers.local import runtime


def test_threads_are_few_unless_chosen(monkeypatch):
    assert runtime.model_threads() in {1, 2}
    monkeypatch.setenv("CORPMEM_MODEL_THREADS", "6")
    assert runtime.model_threads() == 6


@pytest.mark.parametrize("value", ["0", "-1", "many", "1.5"])
def test_a_bad_thread_count_names_the_variable(monkeypatch, value):
    monkeypatch.setenv("CORPMEM_MODEL_THREADS", value)
    with pytest.raises(ConfigError, match="CORPMEM_MODEL_THREADS"):
        runtime.model_threads()


@pytest.mark.parametrize("open_file", [runtime.open_graph, runtime.open_tokenizer])
def test_a_damaged_file_is_named(tmp_path, open_file):
    path = tmp_path / "cut-off"
    path.write_bytes(b"\x08\x0a\x12")
    with pytest.raises(ProviderError, match="cut-off cannot be read"):
        open_file(path)


def test_constructing_the_models_loads_no_runtime_and_turns_its_telemetry_off():
    script = """
import os, sys
from detector.judges.local import LocalJudge
from detector.extractors.local import LocalExtractor
LocalJudge(), LocalExtractor()
print(os.environ["ORT_DISABLE_TELEMETRY"], {"onnx", "onnxruntime", "huggingface_hub"} & set(sys.modules))
"""
    output = subprocess.check_output(
        [sys.executable, "-c", script],
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"},
        cwd=Path(__file__).parents[4],
        text=True,
    )
    assert output.strip() == "1 set()"
