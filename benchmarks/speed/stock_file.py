"""The baseline on a file of conversations, for which it has no command of its own.

stock_file.py STOCK CHATS BATCH [--bf16]
"""

import json
import runpy
import sys
from pathlib import Path

import torch

if __name__ == "__main__":
    script, file, batch, *flags = sys.argv[1:]
    model = runpy.run_path(script)["Click"]("sentence-transformers/all-MiniLM-L6-v2")
    model.to(model.edges.device).eval().requires_grad_(False)
    nodes = model.nodes().to(precision := torch.bfloat16 if flags else torch.float32)
    model.to(precision)
    chats = map(json.loads, Path(file).read_text().splitlines())
    texts = [" ".join(message["content"] for message in chat["messages"]) for chat in chats]
    for start in range(0, len(texts), int(batch)):
        part = texts[start : start + int(batch)]
        print(model(part, [[]] * len(part), nodes).topk(10).indices.tolist())
