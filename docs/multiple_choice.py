"""Fine-tune a Hugging Face multiple-choice model on a release, and write predictions for `mars-model score`.

python docs/multiple_choice.py RELEASE LANGUAGE MODEL STEPS predictions.jsonl

It chooses between two responses, and addresses the latest other speaker.
"""

import json
import sys
import zlib
from pathlib import Path

import torch
from datasets import load_dataset
from transformers import AutoModelForMultipleChoice, AutoTokenizer

release, language, name, steps, out = sys.argv[1:]
data, device = load_dataset(release, language), "cuda" if torch.cuda.is_available() else "cpu"
tokenizer = AutoTokenizer.from_pretrained(name, truncation_side="left")
model = AutoModelForMultipleChoice.from_pretrained(name, use_safetensors=True).to(device)


def encoded(batch):
    contexts = [" ".join(f"{turn['speaker']}: {turn['text']}" for turn in turns) for turns in batch["context"]]
    pairs = [
        (context, f"{speaker}: {response}")
        for context, speaker, responses in zip(contexts, batch["speaker"], batch["responses_2"], strict=True)
        for response in responses
    ]
    inputs = tokenizer(pairs, truncation=True, max_length=192, padding=True, return_tensors="pt")
    return {key: values.view(len(contexts), 2, -1).to(device) for key, values in inputs.items()}


optimizer = torch.optim.AdamW(model.train().parameters(), 3e-5)
for batch in data["train"].shuffle(seed=0).to_iterable_dataset().repeat(None).take(8 * int(steps)).iter(8):
    optimizer.zero_grad()
    model(**encoded(batch), labels=torch.tensor(batch["label_2"], device=device)).loss.backward()
    optimizer.step()

with Path(out).open("w", encoding="ascii") as file, torch.no_grad():
    for batch in data["test"].iter(32):
        chosen = model.eval()(**encoded(batch)).logits.argmax(1).tolist()
        for at, people in enumerate(batch["addressee_candidates"]):
            offered = zlib.crc32("\n".join(batch["responses_2"][at]).encode())
            answer = {"addressee": people[0] if people else None, "response": chosen[at], "offered": offered}
            print(json.dumps({"id": batch["id"][at], "candidates": 2, **answer}), file=file)
