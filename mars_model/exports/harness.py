"""Tasks for lm-evaluation-harness, with the prompts and the reading of replies that `llm` uses."""

import json
from pathlib import Path

import yaml

from mars_corpus.support.files import write_text
from mars_model.evaluation.metrics import METRICS
from mars_model.evaluation.splits import facts_of
from mars_model.llm import replies
from mars_model.llm.asking import Job
from mars_model.llm.prompts import MAX_TOKENS, Row


def write_tasks(job: Job, folder: Path, final: Path) -> list[str]:
    """A task for each language and |R|. Returns the names of their groups. `folder` will become `final`."""
    split = job.split
    write_text(folder / "replies.py", Path(replies.__file__).read_text("utf-8"))
    metadata = {"version": 2, **facts_of(split.release, split.name, split.subset, split.context), **job.prompts.facts}
    groups = []
    for size in job.sizes:
        group = f"mars_r{size}" + (f"_subset{split.subset}" if split.subset else "")
        tasks = {language: f"{group}_{language}" for language in split.samples}
        for language, task in tasks.items():
            files = {}
            for name, rows in (("test", split.rows(language)), ("examples", job.examples[language])):
                if lines := "".join(_document(job, row, language, size) for row in rows):
                    write_text(folder / f"{task}-{name}.jsonl", lines)
                    files[name] = str(final / f"{task}-{name}.jsonl")
            shots = {"fewshot_split": "examples", "fewshot_config": {"sampler": "first_n"}} if job.prompts.shots else {}
            config = {
                "task": task,
                "dataset_path": "json",
                "dataset_kwargs": {"data_files": files},
                "num_fewshot": job.prompts.shots,
                **shots,
                "test_split": "test",
                "output_type": "generate_until",
                "doc_to_text": "prompt",
                "doc_to_target": "target",
                "generation_kwargs": {"until": [], "do_sample": False, "max_gen_toks": MAX_TOKENS},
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


def _document(job: Job, row: Row, language: str, size: int) -> str:
    question = job.question(row, language, size)
    candidates, response = row["addressee_candidates"], row[f"label_{size}"]
    addressee = candidates.index(row["addressee"]) if row["addressee"] in candidates else -1
    target = {"addressee": question.names[addressee] if addressee >= 0 else None, "response": response + 1}
    document = {
        "id": row["id"],
        "prompt": question.messages[0]["content"],
        "target": json.dumps(target, ensure_ascii=False),
        "names": question.names,
        "candidates": size,
        "addressee": addressee,
        "response": response,
    }
    return json.dumps(document) + "\n"
