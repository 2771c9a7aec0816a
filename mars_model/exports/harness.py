"""Tasks for lm-evaluation-harness, with the prompts and the reading of replies that `llm` uses."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

import yaml

from mars_corpus.support.files import write_text
from mars_model.evaluation.metrics import METRICS
from mars_model.evaluation.splits import facts_of
from mars_model.llm import replies
from mars_model.llm.asking import Job

MOST_TOKENS = 128


def write_tasks(job: Job, folder: Path, final: Path) -> list[str]:
    """A task for each language and |R|. Returns the names of their groups. `folder` will become `final`."""
    split = job.split
    shutil.copyfile(replies.__file__, folder / "replies.py")
    metadata = {"version": 1, **facts_of(split.release, split.name, split.subset), **job.prompts.facts}
    groups = []
    for size in job.sizes:
        group = f"mars_r{size}" + (f"_subset{split.subset}" if split.subset else "")
        tasks = {language: f"{group}_{language}" for language in split.samples}
        for language, task in tasks.items():
            write_text(folder / f"{task}.jsonl", "".join(_documents(job, language, size)))
            config = {
                "task": task,
                "dataset_path": "json",
                "dataset_kwargs": {"data_files": {"test": str(final / f"{task}.jsonl")}},
                "test_split": "test",
                "output_type": "generate_until",
                "doc_to_text": "prompt",
                "doc_to_target": "target",
                "generation_kwargs": {"until": [], "do_sample": False, "max_gen_toks": MOST_TOKENS},
                "metric_list": [{"metric": name, "aggregation": "mean", "higher_is_better": True} for name in METRICS],
                "metadata": metadata,
            }
            text = yaml.safe_dump(config, sort_keys=False) + "process_results: !function replies.process_results\n"
            write_text(folder / f"{task}.yaml", text)
        macros = [{"metric": name, "aggregation": "mean", "weight_by_size": False} for name in METRICS]
        config = {"group": group, "task": list(tasks.values()), "aggregate_metric_list": macros, "metadata": metadata}
        write_text(folder / f"{group}.yaml", yaml.safe_dump(config, sort_keys=False))
        groups.append(group)
    return groups


def _documents(job: Job, language: str, size: int) -> Iterable[str]:
    for row in job.split.rows(language):
        question = job.question(row, language, size)
        candidates, response = row["addressee_candidates"], row[f"label_{size}"]
        addressee = candidates.index(row["addressee"]) if row["addressee"] in candidates else -1
        target = {"addressee": question.names[addressee] if addressee >= 0 else None, "response": response + 1}
        document = {
            "id": row["id"],
            "prompt": "\n\n".join(message["content"] for message in question.messages),
            "target": json.dumps(target),
            "names": question.names,
            "candidates": size,
            "addressee": addressee,
            "response": response,
        }
        yield json.dumps(document) + "\n"
