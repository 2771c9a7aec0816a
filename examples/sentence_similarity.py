from sentence_transformers import SentenceTransformer

model = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")


def choose(question):
    """Of the last three messages by others, the one that is nearest to a response gives the addressee."""
    turns = [turn for turn in question["context"] if turn["speaker"] != question["speaker"]][-3:] or question["context"]
    cosines = model.similarity(model.encode([turn["text"] for turn in turns]), model.encode(question["responses"]))
    return {"addressee": turns[cosines.amax(1).argmax()]["speaker"], "scores": cosines.amax(0)}
