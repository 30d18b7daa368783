"""A small CNN and LSTM on the sentiment model's examples, tokens, cues and word vectors.

They are trained with `torch`, and scored and timed in NumPy.

python -m tests.benchmarks.sentiment_networks DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from recipes.genres import honest_genres
from recipes.linear import corpus_of
from recipes.sentiment import balanced, training_parts
from recipes.sentiment_sets import figures, sentiment_sets
from tests.benchmarks.sentiment import article_batches, microseconds
from wenliu.core.batch import Batch
from wenliu.runtime.request_documents import in_batches
from wenliu_services.classifier.model import MAX_ROWS
from wenliu_services.classifier.sentiment.cues import CUES, find_cues, shipped_lexicon
from wenliu_services.classifier.sentiment.features import sentiment_features
from wenliu_services.classifier.sentiment.tokens import token_buffer, tokenize
from wenliu_services.classifier.word_vectors import term_vectors

LENGTH, DIMENSIONS, HIDDEN, WIDTH = 128, 48, 64, 3
EPOCHS, BATCH = 2, 128


def encode(documents):
    """[document, token, 2]: the row and the cue of each token of a title and its body, or 0."""
    encoded, tokens = np.zeros((len(documents), LENGTH, 2), np.int32), token_buffer(LENGTH)
    cues, negated, rows = np.empty(LENGTH, np.uint8), np.empty(LENGTH, bool), iter(encoded)
    for folded in (Batch.of(part).folded for part in in_batches(documents)):
        bounds = folded.bounds[::2].tolist()
        for start, end, row in zip(bounds, bounds[1:], rows, strict=False):
            count = tokenize(folded.chars, folded.kinds, start, end, tokens)
            find_cues(shipped_lexicon(), tokens, count, cues, negated)
            row[:count, 0], row[:count, 1] = tokens.hashes[:count] % MAX_ROWS, cues[:count]
    return encoded


class Network(nn.Module):
    """Embeddings, a convolution or an LSTM, max pooling and a linear layer."""

    def __init__(self, vectors, recurrent):
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.tensor(vectors), False, 0, sparse=True)
        self.cues = nn.Embedding(CUES, DIMENSIONS, 0)
        self.lstm = nn.LSTM(DIMENSIONS, HIDDEN, batch_first=True) if recurrent else None
        self.filters, self.output = nn.Linear(WIDTH * DIMENSIONS, HIDDEN), nn.Linear(HIDDEN, 3)
        self.cues.weight.data *= 0.3

    def forward(self, encoded):
        inputs = self.words(encoded[..., 0]) + self.cues(encoded[..., 1])
        if self.lstm:
            states = self.lstm(inputs)[0]
        else:
            padded = nn.functional.pad(inputs, (0, 0, 0, WIDTH - 1))
            windows = [padded[:, at : at + inputs.shape[1]] for at in range(WIDTH)]
            states = self.filters(torch.cat(windows, 2))
        pooled = (states.relu() * (encoded[..., :1] > 0)).amax(1)
        return self.output(nn.functional.dropout(pooled, 0.2))


def numpy_scores(network, encoded):
    own = {name: value.numpy() for name, value in network.state_dict().items()}
    inputs = own["words.weight"][encoded[..., 0]] + own["cues.weight"][encoded[..., 1]]
    if network.lstm:
        gates = inputs @ own["lstm.weight_ih_l0"].T + (
            own["lstm.bias_ih_l0"] + own["lstm.bias_hh_l0"]
        )
        states = np.empty((len(inputs), LENGTH, HIDDEN), np.float32)
        hidden = cell = np.zeros((len(inputs), HIDDEN), np.float32)
        for at in range(LENGTH):
            sums = gates[:, at] + hidden @ own["lstm.weight_hh_l0"].T
            admit, keep, _, emit = np.split(0.5 + 0.5 * np.tanh(sums / 2), 4, 1)
            cell = keep * cell + admit * np.tanh(sums[:, 2 * HIDDEN : 3 * HIDDEN])
            states[:, at] = hidden = emit * np.tanh(cell)
    else:
        padded = np.pad(inputs, ((0, 0), (0, WIDTH - 1), (0, 0)))
        windows = np.concatenate([padded[:, at : at + LENGTH] for at in range(WIDTH)], 2)
        states = windows @ own["filters.weight"].T + own["filters.bias"]
    pooled = (states * (encoded[..., :1] > 0)).max(1, initial=0)
    return pooled @ own["output.weight"].T + own["output.bias"]


def train(network, encoded, corpus):
    chance, lengths = np.random.default_rng(0), (encoded[..., 0] > 0).sum(1)
    dense = [value for name, value in network.named_parameters() if name != "words.weight"]
    optimizers = torch.optim.SparseAdam([network.words.weight]), torch.optim.Adam(dense)
    for epoch in range(EPOCHS):
        order = np.argsort(lengths + 8 * chance.random(len(lengths)))
        batches = np.array_split(order, len(order) // BATCH)
        for step, number in enumerate(chance.permutation(len(batches))):
            chosen = batches[number]
            scores = network(torch.tensor(encoded[chosen, : max(1, lengths[chosen].max())]))
            # An open label allows each class that it does not rule out.
            allowed = torch.tensor(corpus.signs[chosen].clip(max=0) * 1e4)
            losses = -(scores.log_softmax(1) + allowed).logsumexp(1)
            (losses * torch.tensor(corpus.costs[chosen])).mean().backward()
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = 0.008 * (
                    1 - (epoch + step / len(batches)) / EPOCHS
                )
                optimizer.step()
                optimizer.zero_grad()


def main(data):
    torch.manual_seed(0)
    sets = sentiment_sets(data)
    parts = training_parts(sets, honest_genres(data))
    documents = [document for part in parts for document in part.documents]
    corpus, encoded = balanced(corpus_of(parts, sentiment_features)), encode(documents)
    known = term_vectors(documents, sentiment_features, MAX_ROWS)
    axes = np.linalg.eigh(known.vectors.T @ known.vectors)[1][:, -DIMENSIONS:]
    vectors = known.table(2 * known.vectors @ axes)
    vectors[0] = 0
    articles = [encode(batch.documents) for batch in article_batches(data, "zh_news_thucnews")]
    for kind in ("CNN", "LSTM"):
        train(network := Network(vectors, kind == "LSTM"), encoded, corpus)
        for name, (_, dev) in sets.items():
            print(f"{kind} {name:26}", figures(dev, numpy_scores(network, encode(dev))))
        cost = microseconds(lambda part, network=network: numpy_scores(network, part), articles)
        print(f"{kind}: {cost / sum(map(len, articles)):.0f} µs an article, without tokenizing")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
