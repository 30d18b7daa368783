from itertools import product

import numba
import numpy as np
import pycrfsuite
import pytest
from hmmlearn.hmm import CategoricalHMM

from wenliu.native.perfect_hash import build_table, look_up, look_up_all
from wenliu.nlp.sequence.decoder import FORBIDDEN, decode_emissions, decode_keys, pack_transitions
from wenliu.nlp.sequence.discriminative import Schedule, decode, train_sgd
from wenliu.nlp.sequence.examples import Example, Task
from wenliu.nlp.sequence.forward_backward import forward_backward
from wenliu.nlp.sequence.hmm import Hmm, estimate, expected_counts, train_hmm
from wenliu.nlp.sequence.model import Weights, load_chain, to_arrays
from wenliu.nlp.sequence.spans import labels_to_spans, span_task, spans_to_labels, sparse_viterbi
from wenliu.nlp.sequence.training import CHAIN_METHODS, train_chain

STATES, SYMBOLS = 3, 6
FREE = Task(np.ones((STATES + 1, STATES + 1), bool), window=1, reach=0)


def path_score(scores, transitions, path):
    steps = [-1, *path, -1]
    return scores[np.arange(len(path)), path].sum() + transitions[steps[:-1], steps[1:]].sum()


@pytest.fixture
def source():
    hmm = CategoricalHMM(STATES, n_features=SYMBOLS, init_params="", n_iter=1)
    hmm.startprob_ = np.array([0.6, 0.3, 0.1])
    hmm.transmat_ = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6], [0.5, 0.1, 0.4]])
    hmm.emissionprob_ = np.array([[9, 6, 2, 1, 1, 1], [1, 1, 8, 8, 1, 1], [1, 2, 1, 1, 6, 9]]) / 20
    return hmm


def sampled(hmm, count, seed=0):
    random = np.random.RandomState(seed)
    samples = [hmm.sample(12, random) for _ in range(count)]
    return [Example((x.T + 1).astype(np.uint64), y.astype(np.uint8)) for x, y in samples]


def as_logs(hmm):
    """hmmlearn has no end state, which is the same as one that is free to reach."""
    transitions = np.zeros((STATES + 1, STATES + 1))
    transitions[:, :-1] = np.log([*hmm.transmat_, hmm.startprob_])
    return Hmm(np.log(hmm.emissionprob_.T), transitions)


def accuracy(weights, examples):
    chain = load_chain(to_arrays(weights), STATES)
    return np.mean([decode_keys(chain, keys) == labels for keys, labels in examples])


def test_the_table_finds_its_keys_and_no_others():
    keys = np.random.default_rng(0).integers(0, 2**64, 4000, np.uint64)
    table = build_table(keys[:1800], np.arange(1, 1801, dtype=np.uint32))
    assert [look_up(table, key) for key in keys] == [*range(1, 1801), *[0] * 2200]


@pytest.mark.parametrize("count", [0, 1, 50_000])
def test_the_table_joins_the_values_of_a_repeated_key(count):
    keys = np.random.default_rng(0).integers(0, 2**64, count, np.uint64)
    table = build_table(np.tile(keys, 2), np.repeat([1, 4], count).astype(np.uint32))
    look_up_all(table, np.r_[keys, ~keys], found := np.empty(2 * count, np.uint32))
    assert found.tolist() == [5] * count + [0] * count


def test_the_path_for_sparse_spans_is_the_best_path():
    search = numba.njit(lambda scores, moves: sparse_viterbi(scores, moves, 13, 16))
    random, allowed = np.random.default_rng(0), span_task(3, 1, 0).allowed
    for length in [*range(1, 9), 300] * 60:
        transitions = np.where(allowed, random.integers(-80, 80, allowed.shape), FORBIDDEN)
        moves = pack_transitions(transitions.astype(np.int32))
        scores = random.integers(-100, 100, (length + 8, 16), np.int32)
        scores[:, 0] += random.integers(300)
        best = decode_emissions(scores, length, moves)
        assert search(scores[:length].astype(np.int16), moves).tolist() == best.tolist()


@pytest.mark.parametrize(("labels", "length"), [(2, 7), (4, 1), (4, 5), (9, 4), (17, 3)])
def test_the_decoder_finds_the_best_of_all_paths(labels, length):
    random = np.random.default_rng(labels)
    for _ in range(5):
        scores = random.integers(-50, 50, (length, labels)).astype(np.float32)
        transitions = random.integers(-50, 50, (labels + 1, labels + 1)).astype(np.float32)
        transitions[0, 1] = -np.inf
        paths = product(range(labels), repeat=length)
        best = max(path_score(scores, transitions, list(path)) for path in paths)
        assert path_score(scores, transitions, decode(scores, transitions).tolist()) == best


def test_scores_do_not_overflow_in_a_long_sequence():
    scores = np.full((200_000, 2), 100, np.float32)
    scores[::2, 1] = scores[1::2, 0] = 101
    assert decode(scores, np.zeros((3, 3), np.float32)).tolist() == [1, 0] * 100_000


def test_a_key_scores_its_whole_window():
    random = np.random.default_rng(0)
    keys = np.array([7, 2**40 + 5, 2**63 + 11], np.uint64)
    emissions = random.integers(-127, 127, (3, 4, 5)).astype(np.float32)
    emissions[0, 0, 0] = 127
    chain = load_chain(to_arrays(Weights(keys, emissions, np.zeros((6, 6), np.float32), 1)), 5)
    used = random.integers(0, 3, (2, 30))
    scores = np.zeros((30 + 3, 5))
    for template, at in np.ndindex(used.shape):
        scores[at : at + 4] += emissions[used[template, at]]
    found = decode_keys(chain, keys[used])
    assert (scores[np.arange(1, 31), found] == scores[1:31].max(axis=1)).all()


def test_hmm_inference_agrees_with_hmmlearn(source):
    symbols = source.sample(200, 0)[0]
    emissions, transitions = (logs.astype(np.float32) for logs in as_logs(source))
    scores = emissions[symbols[:, 0]]
    marginals, _, likelihood = forward_backward(scores, transitions)
    assert likelihood == pytest.approx(source.score(symbols), abs=1e-3)
    np.testing.assert_allclose(marginals, source.predict_proba(symbols), atol=1e-5)
    best = path_score(scores, transitions, decode(scores, transitions).tolist())
    assert best == pytest.approx(source.decode(symbols)[0], abs=0.02)


def test_a_step_of_baum_welch_agrees_with_hmmlearn(source):
    sequences = [example.keys[0].astype(np.int32) - 1 for example in sampled(source, 30)]
    ours = estimate(expected_counts(as_logs(source), sequences), FREE, smoothing=0)
    source.fit(np.concatenate(sequences)[:, None], [12] * 30)
    moves = np.exp(ours.transitions[:, :-1])
    moves /= moves.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(moves, [*source.transmat_, source.startprob_], atol=1e-5)
    np.testing.assert_allclose(np.exp(ours.emissions.T), source.emissionprob_, atol=1e-5)


def test_baum_welch_learns_symbols_that_no_labelled_text_had():
    task = Task(np.ones((3, 3), bool), 1, 0)
    labelled = [Example(np.array([[1, 2, 1, 2]], np.uint64), np.array([0, 1, 0, 1], np.uint8))] * 9
    unlabelled = [np.array([[1, 4, 3, 2, 3, 4]], np.uint64)] * 9
    weights = train_hmm(task, labelled, unlabelled)
    preferred = dict(zip(weights.keys.tolist(), weights.emissions[:, 0].argmax(1), strict=True))
    assert preferred == {1: 0, 2: 1, 3: 0, 4: 1}


def test_the_crf_agrees_with_crfsuite(source, tmp_path):
    examples = sampled(source, 200)
    trainer = pycrfsuite.Trainer(params={"c2": 0.1, "feature.possible_states": 1}, verbose=False)
    for keys, labels in examples:
        trainer.append([[str(key)] for key in keys[0]], list(map(str, labels)))
    trainer.train(str(tmp_path / "crf"))
    peer = pycrfsuite.Tagger()
    peer.open(str(tmp_path / "crf"))
    emissions, transitions = np.zeros((SYMBOLS + 1, STATES), "f"), np.zeros((STATES + 1,) * 2, "f")
    for array, weights in (
        (emissions, peer.info().state_features),
        (transitions, peer.info().transitions),
    ):
        for (row, label), weight in weights.items():
            array[int(row), int(label)] = weight
    trained = train_sgd(FREE, examples, "crf", Schedule(epochs=30, dropout=0))
    own_emissions = np.zeros_like(emissions)
    own_emissions[trained.keys] = trained.emissions[:, 0]

    gaps = []
    for keys, _ in sampled(source, 20, seed=1):
        path = peer.tag([[str(key)] for key in keys[0]])
        theirs = [[peer.marginal(str(label), at) for label in range(STATES)] for at in range(12)]
        scores = emissions[keys[0]]
        marginals, _, log_total = forward_backward(scores, transitions)
        np.testing.assert_allclose(marginals, theirs, atol=1e-4)
        ours = path_score(scores, transitions, decode(scores, transitions).tolist())
        assert np.exp(ours - log_total) == pytest.approx(peer.probability(path), rel=0.02)
        gaps.append(forward_backward(own_emissions[keys[0]], trained.transitions)[0] - theirs)
    # Trained apart, the two arrive at nearly the same model. Ours also has start and end weights.
    assert np.abs(gaps).mean() < 0.02


@pytest.mark.parametrize("method", CHAIN_METHODS)
def test_each_trainer_comes_close_to_the_source(source, method):
    held_out = sampled(source, 100, seed=1)
    ideal = np.mean([source.predict(keys.T.astype(int) - 1) == labels for keys, labels in held_out])
    weights = train_chain(FREE, sampled(source, 200), method, Schedule(epochs=8, dropout=0))
    assert accuracy(weights, held_out) > ideal - 0.03


def test_spans_survive_being_labels():
    spans = [(0, 1, 2), (1, 4, 0), (4, 6, 0), (7, 8, 1)]
    labels = spans_to_labels(9, [*spans, (3, 5, 1)])
    assert labels_to_spans(labels, np.zeros(9, bool)).tolist() == [list(span) for span in spans]
    assert span_task(3, 1, 0).allowed[[-1, *labels], [*labels, -1]].all()
    assert labels_to_spans(labels, np.arange(9) == 2).tolist()[1:3] == [[1, 2, 0], [2, 4, 0]]


@pytest.mark.parametrize("damage", ["keys", "emissions", "transitions"])
def test_a_model_whose_arrays_do_not_fit_is_refused(source, damage):
    arrays = to_arrays(train_hmm(FREE, sampled(source, 5)))
    with pytest.raises(ValueError, match="do not fit"):
        load_chain(arrays | {damage: arrays[damage][1:]}, STATES)
