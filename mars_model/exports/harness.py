"""Tasks for lm-evaluation-harness, with the prompts and the reading of replies that `llm` uses."""

import json
from pathlib import Path

import yaml

from mars_corpus.support.files import write_text
from mars_model.evaluation.metrics import METRICS
from mars_model.exports import new_export
from mars_model.llm import replies
from mars_model.llm.prompts import Prompts
from mars_model.llm.questions import MAX_TOKENS, Question

EVERY_TASK = {
    "dataset_path": "json",
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "prompt",
    "doc_to_target": "target",
    "generation_kwargs": {"until": [], "do_sample": False, "max_gen_toks": MAX_TOKENS},
    "metric_list": [{"metric": name, "aggregation": "mean", "higher_is_better": True} for name in METRICS],
}
MACROS = [{"metric": name, "aggregation": "mean", "weight_by_size": False} for name in METRICS]


def export_tasks(prompts: Prompts, out: Path) -> list[str]:
    """Writes a task for each language and number of candidates, and returns the names of their groups."""
    split = prompts.split
    groups = {size: f"mars_r{size}" + (f"_subset{split.subset}" if split.subset else "") for size in prompts.sizes}
    metadata = {"version": 2, **split.facts, **prompts.facts}
    with new_export(out, "lm-eval", split) as folder:
        write_text(folder / "replies.py", Path(replies.__file__).read_text("utf-8"))
        for size, group in groups.items():
            tasks = {language: f"{group}_{language}" for language in split.samples}
            macro = {"group": group, "task": [*tasks.values()], "aggregate_metric_list": MACROS, "metadata": metadata}
            write_text(folder / f"{group}.yaml", yaml.safe_dump(macro, sort_keys=False))
            for language, task in tasks.items():
                files = {}
                for name, samples in (("test", split.rows(language)), ("examples", prompts.examples[language])):
                    if lines := "".join(_document(prompts.question(one, language, size)) for one in samples):
                        write_text(folder / f"{task}-{name}.jsonl", lines)
                        files[name] = str(out.resolve() / f"{task}-{name}.jsonl")
                config = {"task": task, "dataset_kwargs": {"data_files": files}, "num_fewshot": prompts.shots}
                if prompts.shots:
                    config |= {"fewshot_split": "examples", "fewshot_config": {"sampler": "first_n"}}
                text = yaml.safe_dump({**config, **EVERY_TASK, "metadata": metadata}, sort_keys=False)
                write_text(folder / f"{task}.yaml", text + "process_results: !function replies.process_results\n")
    return list(groups.values())


def _document(question: Question) -> str:
    prompt, target = question.messages[0]["content"], question.right_reply
    asked = {"id": question.id, "prompt": prompt, "names": question.names, "candidates": question.candidates}
    return json.dumps({**asked, "target": target}) + "\n"
