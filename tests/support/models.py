"""Tiny pretrained models with random weights, saved as the real ones are."""

import string

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from mars_model.chat.inputs import inputs_of
from tests.support.logs import TOPICS
from tests.support.threads import turns_of

CPU = torch.device("cpu")


def inputs_for(context, speaker, responses=()):
    return inputs_of(turns_of(context), speaker, responses, 15)


def _tokenizer():
    words = [
        "[PAD]",
        "[SEP]",
        "[UNK]",
        "[CLS]",
        *TOPICS,
        *string.ascii_lowercase,
        *(f"##{one}" for one in string.ascii_lowercase),
    ]
    tokenizer = Tokenizer(models.WordPiece({word: at for at, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 3))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", eos_token="[SEP]", unk_token="[UNK]"
    )


def write_encoder(folder, kind="Bert", layers=1, width=16):
    torch.manual_seed(0)
    tokenizer = _tokenizer()
    sizes = {"hidden_size": width, "intermediate_size": 16, "num_hidden_layers": layers, "num_attention_heads": 1}
    config = getattr(transformers, f"{kind}Config")(vocab_size=len(tokenizer), pad_token_id=0, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def write_translator(folder, targets=()):
    """With `targets`, it takes a token such as `>>por<<` as Marian's models do, and else a task as T5 does."""
    torch.manual_seed(0)
    tokenizer = _tokenizer()
    tokenizer.add_tokens([f">>{target}<<" for target in targets])
    sizes = {"d_model": 16, "d_ff": 16, "d_kv": 8, "num_layers": 1, "num_heads": 1, "decoder_start_token_id": 4}
    config = transformers.T5Config(vocab_size=len(tokenizer), **sizes)
    config.task_specific_params = {} if targets else {"translation_en_to_de": {"prefix": "to german "}}
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
