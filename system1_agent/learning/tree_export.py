"""A tree as an ONNX model that gives logits."""

from collections import defaultdict
from typing import Any

from onnx import TensorProto, helper

from .tree import Tree

# Old enough for the ONNX Runtime of any ROS 2 machine.
IR_VERSION, OPSET, ML_OPSET = 8, 13, 1


def tree_to_onnx(tree: Tree, features: int) -> bytes:
    columns: dict[str, list[Any]] = defaultdict(list)
    nodes = [tree]
    for number, node in enumerate(nodes):
        first_branch = len(nodes) if node.branches else 0
        nodes.extend(node.branches)
        entry = {
            "treeids": 0,
            "nodeids": number,
            "featureids": node.feature,
            "modes": "BRANCH_LEQ" if node.branches else "LEAF",
            "values": float(node.threshold),
            "truenodeids": first_branch,
            "falsenodeids": first_branch and first_branch + 1,
        }
        for key, value in entry.items():
            columns[f"nodes_{key}"].append(value)
        for label, logit in enumerate([] if node.branches else node.logits.tolist()):
            target = {"treeids": 0, "nodeids": number, "ids": label, "weights": logit}
            for key, value in target.items():
                columns[f"target_{key}"].append(value)
    labels = len(tree.counts)
    attributes: dict[str, Any] = {"domain": "ai.onnx.ml", "n_targets": labels, **columns}
    graph = helper.make_graph(
        [helper.make_node("TreeEnsembleRegressor", ["features"], ["logits"], **attributes)],
        "tree",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["rows", features])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["rows", labels])],
    )
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("ai.onnx.ml", ML_OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    return bytes(model.SerializeToString())
