"""ONNX files from other tools. Each encodes a rule that a plain function also plays, to compare."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save

import smallwits

LIKING = np.float32([3, 8, 1, 6, 9, 2, 7, 4, 5, 10, 11, 12])
FOUR_COLUMNS = "game=mnk", "game.columns=4"


def write(shape, weights, bias, as_move=False, inner_batch=-1):
    """Saves one dense layer over the flattened input as model.onnx."""
    stored = {"s": np.array([inner_batch, len(weights)]), "w": weights, "b": bias}
    nodes = [helper.make_node("Reshape", "xs", "f"), helper.make_node("Gemm", "fwb", "y")]
    nodes += [helper.make_node("ArgMax", "y", "m", axis=1, keepdims=0)] if as_move else []
    kind = ("m", TensorProto.INT64) if as_move else ("y", TensorProto.FLOAT)
    graph = helper.make_graph(
        nodes,
        "model",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", *shape])],
        [helper.make_tensor_value_info(*kind, None)],
        [numpy_helper.from_array(value, name) for name, value in stored.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    save(model, "model.onnx")


def by_planes(order, planes=3, cells=9):
    """Weights that give an occupied cell a very low score. The first two planes hold the marks."""
    weights = np.zeros((planes, cells, cells), np.float32)
    weights[:2] = -100 * np.eye(cells)
    return (weights if order == "first" else weights.swapaxes(0, 1)).reshape(-1, cells)


def expected():
    agent = smallwits.as_agent(lambda it: max(it.legal_moves, key=LIKING.__getitem__))
    return f"mistakes      {smallwits.audit(agent).mistakes:,}\n"


@pytest.fixture
def evaluate(cli):
    def run(*keys):
        code, out, err = cli("evaluate", "agent=model.onnx", "games=2", *keys)
        assert code == 0, err
        return out

    return run


@pytest.mark.parametrize(
    ("encoding", "order", "shape"),
    [
        ("planes", "first", [27]),
        ("planes", "first", [3, 3, 3]),
        ("planes", "last", [3, 3, 3]),
        ("planes", "last", [9, 3]),
        ("onehot", "first", [2, 3, 3]),
        ("onehot", "first", [2, "rows", "columns"]),
        ("onehot", "first", [2, 9]),
        ("onehot", "last", [3, 3, 2]),
    ],
)
@pytest.mark.slow
def test_planes_come_in_the_order_that_the_file_takes(evaluate, encoding, order, shape):
    write(shape, by_planes(order, planes=3 if encoding == "planes" else 2), LIKING[:9])
    assert expected() in evaluate(f"encoding={encoding}")


@pytest.mark.parametrize("order", ["first", "last"])
@pytest.mark.slow
def test_it_asks_for_the_order_if_nothing_tells(evaluate, refusal, order):
    write([3, 3, 3], np.zeros((27, 9), np.float32), LIKING[:9])
    assert "+encoding.planes=first" in refusal("evaluate", "agent=model.onnx", "encoding=planes")
    write([3, 3, 3], by_planes(order), LIKING[:9])
    other = "last" if order == "first" else "first"
    assert expected() in evaluate("encoding=planes", f"+encoding.planes={order}")
    assert expected() not in evaluate("encoding=planes", f"+encoding.planes={other}")


@pytest.mark.parametrize("how", [{"as_move": True}, {"inner_batch": 1}])
@pytest.mark.slow
def test_a_model_may_give_the_move_itself_or_take_one_position(evaluate, how):
    write([3, 3, 2], by_planes("last", planes=2), LIKING[:9], **how)
    assert expected() in evaluate("encoding=onehot")


@pytest.mark.parametrize(
    ("shape", "bias", "how", "keys", "words"),
    [
        ([9], LIKING[:9] * np.nan, {}, ["encoding=signed"], "gave NaN"),
        ([9], LIKING[:1] * np.nan, {}, ["encoding=signed"], "gave NaN"),
        ([9], LIKING[:9], {"as_move": True}, ["encoding=signed"], "made the illegal move 4"),
        ([3, 3, 2], LIKING[:9], {}, ["encoding=signed"], "gives 9; choose the encoding"),
        ([4, 3, 2], LIKING, {}, ["encoding=onehot", *FOUR_COLUMNS], "3 rows and 4 columns"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused(refusal, shape, bias, how, keys, words):
    write(shape, np.zeros((np.prod(shape), len(bias)), np.float32), bias, **how)
    assert words in refusal("evaluate", "agent=model.onnx", *keys)


def test_a_value_model_shows_a_move_that_wins_as_a_win(cli):
    write([9], np.zeros((9, 1), np.float32), np.zeros(1, np.float32))
    out = cli("analyze", "agent=model.onnx", "encoding=signed", "position=xx./oo./...").out
    assert "   2          win  win at once" in out
