"""Sentence vectors from multilingual MiniLM. It needs `torch` and `transformers`."""

from collections import defaultdict
from itertools import islice

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from wenliu.native.jit import F32

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH_TOKENS = 1024


def teacher_vectors(texts: list[str]) -> F32:
    """The mean of each text's token vectors. A batch has texts of one length, and no padding."""
    model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).requires_grad_(False)
    tokens = AutoTokenizer.from_pretrained(TEACHER)(texts)["input_ids"]
    by_length = defaultdict(list)
    for number, own in enumerate(tokens):
        by_length[len(own)].append(number)
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    for length, numbers in by_length.items():
        rest = iter(numbers)
        while batch := list(islice(rest, BATCH_TOKENS // length)):
            states = model(torch.tensor([tokens[number] for number in batch])).last_hidden_state
            vectors[batch] = states.float().mean(1).numpy()
    return vectors
