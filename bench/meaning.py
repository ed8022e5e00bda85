"""Measures what an embedding function adds, on the model-written texts in meaning.json.

It needs the loopmeter wheel, onnxruntime, huggingface_hub and tokenizers<1, and fetches the ONNX
export of sentence-transformers/all-MiniLM-L6-v2. Its argument is the level of same meaning.
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

hub, loopmeter, onnx, tokenizers = map(
    import_module, ("huggingface_hub", "loopmeter", "onnxruntime", "tokenizers")
)
MODEL = "Xenova/all-MiniLM-L6-v2"

tokenizer = tokenizers.Tokenizer.from_file(hub.hf_hub_download(MODEL, "tokenizer.json"))
tokenizer.no_padding()
session = onnx.InferenceSession(hub.hf_hub_download(MODEL, "onnx/model.onnx"))


def embed(text: str) -> object:
    ids = tokenizer.encode(text).ids
    inputs = {"input_ids": [ids], "attention_mask": [[1] * len(ids)], "token_type_ids": [[0] * len(ids)]}
    return session.run(None, inputs)[0][0].mean(axis=0)


def as_reply(text: str) -> dict[str, object]:
    return {"output": text}


def as_message(text: str) -> dict[str, object]:
    arguments = {"to": "team@example.com", "body": text}
    return {"calls": [{"name": "send_email", "arguments": arguments, "result": "Sent."}]}


def outcome(texts: list[str], as_step: Callable[[str], object], **options: object) -> str:
    guard = loopmeter.Guard(**options)
    for text in texts:
        guard.after_step(as_step(text))
    metrics = guard.metrics()
    return "stopped" if metrics.stop_step else "nudged" if metrics.nudges else "left alone"


if __name__ == "__main__":
    kinds = json.loads(Path(__file__).with_suffix(".json").read_text())
    kinds["templated"] = [list(map(each["text"].format, each["values"])) for each in kinds["templated"]]
    level = float(sys.argv[1]) if sys.argv[1:] else None
    for kind, runs in kinds.items():
        for as_step in (as_reply, as_message):
            without = Counter(outcome(texts, as_step) for texts in runs)
            using = Counter(outcome(texts, as_step, embed=embed, same_meaning=level) for texts in runs)
            print(f"{kind}, {as_step.__name__}: {dict(without)} without, {dict(using)} with")
