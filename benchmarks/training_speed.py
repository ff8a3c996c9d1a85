"""Recommender training with the encoder tuned: `crs train` beside a stock implementation.

Both tune all of all-MiniLM-L6-v2 with its own dropout, and count the same turns: an assistant's
turn that names an item. Both leave out start-up and validation. Run it on idle cores.

    python benchmarks/training_speed.py --data data/redial --stock path/to/stock.py
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path


def stock_rate(script: Path, steps: int, *flags: str) -> float:
    command = [sys.executable, script, "train-recommender", "--steps", str(steps), *flags]
    return float(json.loads(subprocess.check_output(command).splitlines()[-1])["turns_per_s"])


def crs_rate(data: Path, steps: int) -> float:
    settings = [
        "encoder.tune=true",
        "encoder.max_tokens=256",
        "pretraining=false",
        f"recommender.max_steps={steps}",
        "recommender.validations=1",
        "recommender.validation_size=8",
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ray_jobs", "train", "recommender", "--data", str(data)]
        command += ["--out", "bundle", *(f"--set={setting}" for setting in settings)]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        manifest = json.loads(Path(folder, "bundle", "manifest.json").read_bytes())
    return float(manifest["scores"]["recommender"]["turns_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="ReDial, from `crs prepare`")
    parser.add_argument("--stock", type=Path, required=True, help="the baseline's script")
    parser.add_argument("--steps", type=int, default=16)
    parser.add_argument(
        "--no-bf16", action="store_true", help="skip the baseline's bf16 mode, where it is emulated"
    )
    options = parser.parse_args()
    modes = {"fp32": []} if options.no_bf16 else {"fp32": [], "bf16": ["--bf16"]}
    stock = {name: stock_rate(options.stock, options.steps // 2, *f) for name, f in modes.items()}
    ours = crs_rate(options.data.resolve(), options.steps)
    ratio = round(ours / max(stock.values()), 2)
    print(
        json.dumps({"stock_turns_per_s": stock, "crs_turns_per_s": round(ours, 2), "ratio": ratio})
    )


if __name__ == "__main__":
    main()
