"""The four ways to train a chain."""

from collections.abc import Sequence

from wenliu.errors import InvalidInput
from wenliu.native.jit import U64
from wenliu.nlp.sequence.discriminative import SGD_METHODS, Schedule, train_sgd
from wenliu.nlp.sequence.examples import Example, Task
from wenliu.nlp.sequence.hmm import train_hmm
from wenliu.nlp.sequence.model import Weights

CHAIN_METHODS = ("hmm", *SGD_METHODS)


def train_chain(
    task: Task,
    examples: Sequence[Example],
    method: str,
    schedule: Schedule,
    unlabelled: Sequence[U64] = (),
) -> Weights:
    if not examples:
        raise InvalidInput("there is nothing to learn from")
    if method == "hmm":
        return train_hmm(task, examples, unlabelled)
    if unlabelled:
        raise InvalidInput("only the method hmm learns from unlabelled text")
    return train_sgd(task, examples, method, schedule)
