"""Training speed: `crs train` beside a stock implementation, like for like.

Both train every weight with the models' own dropout, and leave out start-up and validation.

recommender  all-MiniLM-L6-v2 on ReDial. It counts an assistant's turn that names an item.
knoformer    BART-base and all-MiniLM-L6-v2 on Wizard of Wikipedia, in batches of 8. Two pieces are
             picked, and all three passes over the reply have gradients.

Run it on idle cores.

    python benchmarks/training_speed.py --data data/redial --stock path/to/stock.py
    python benchmarks/training_speed.py --job knoformer --data data/wizard --stock path/to/stock.py
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MODES = {"fp32": [], "bf16": ["--bf16"]}


@dataclass(frozen=True)
class Job:
    stage: str
    recipe: str
    settings: tuple[str, ...]


RECOMMENDER = Job(
    "recommender",
    "recommender",
    ("encoder.tune=true", "encoder.max_tokens=256", "pretraining=false"),
)
# The paper's recipe already has the baseline's generator, pooling, lengths, passes and dropout.
KNOFORMER = Job(
    "knoformer",
    "knoformer-paper-seen",
    (f"encoder.name={MINILM}", "knoformer.picks=2", "knoformer.batch=8", "engine.recompute=false"),
)
JOBS = {job.stage: job for job in (RECOMMENDER, KNOFORMER)}


def stock_rate(job: Job, script: Path, steps: int, *flags: str) -> float:
    command = [sys.executable, str(script), f"train-{job.stage}", "--steps", str(steps), *flags]
    return float(json.loads(subprocess.check_output(command).splitlines()[-1])["turns_per_s"])


def crs_settings(job: Job, steps: int) -> list[str]:
    schedule = (f"max_steps={steps}", "validations=1", "validation_size=8")
    return [*job.settings, *(f"{job.stage}.{setting}" for setting in schedule)]


def crs_rate(job: Job, data: Path, steps: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ray_jobs", "train", job.recipe, "--data", str(data)]
        command += ["--out", "bundle", *(f"--set={s}" for s in crs_settings(job, steps))]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        manifest = json.loads(Path(folder, "bundle", "manifest.json").read_bytes())
    return float(manifest["scores"][job.stage]["turns_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--job", choices=JOBS, default="recommender")
    parser.add_argument("--data", type=Path, required=True, help="the job's, from `crs prepare`")
    parser.add_argument("--stock", type=Path, required=True, help="the baseline's script")
    parser.add_argument("--steps", type=int, default=32, help="the baseline takes half as many")
    parser.add_argument("--mode", choices=MODES, help="the baseline's faster one, if you know it")
    options = parser.parse_args()
    job, half = JOBS[options.job], max(options.steps // 2, 1)
    modes = {options.mode: MODES[options.mode]} if options.mode else MODES
    stock = {name: stock_rate(job, options.stock, half, *flags) for name, flags in modes.items()}
    ours = crs_rate(job, options.data.resolve(), options.steps)
    rates = {"stock_turns_per_s": stock, "crs_turns_per_s": round(ours, 2)}
    print(json.dumps({"job": job.stage, **rates, "ratio": round(ours / max(stock.values()), 2)}))


if __name__ == "__main__":
    main()
