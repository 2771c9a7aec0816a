"""A split in the `messages` layout that fine-tuning libraries read, with the prompts of `llm --task generate`."""

import json
from pathlib import Path

from mars_model.exports import new_export
from mars_model.llm.prompts import ReplyPrompts


def export_chat(prompts: ReplyPrompts, out: Path) -> Path:
    """Returns the file, in which each line is a prompt and the true reply."""
    name = f"{prompts.split.name}.jsonl"
    with new_export(out, "chat", prompts.split) as folder, (folder / name).open("w", encoding="utf-8") as file:
        for question in prompts:
            messages = [*question.messages, {"role": "assistant", "content": question.right_reply}]
            file.write(json.dumps({"messages": messages}, ensure_ascii=False) + "\n")
    return out / name
