import codecs
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper
from support.pictures import JETBOT, colour_model, pattern, save_model

from system1_agent.perception.models.manifest import PictureInput, load_manifest, save_manifest
from system1_agent.perception.models.model import Model
from system1_agent.perception.models.pictures import picture_tensor
from system1_agent.settings.settings import is_changeable
from system1_agent.vocabulary import InputError

RED = pattern((250, 20, 20))
FEATURES = {
    "format": 1,
    "labels": ["a", "b"],
    "features": {"names": ["first", "second"], "mean": [1, 2], "std": 2},
    "output": {"gives": "logits"},
}


def changed(**changes):
    merged = {
        k: {**JETBOT.get(k, {}), **v} if isinstance(v, dict) else v for k, v in changes.items()
    }
    return {key: value for key, value in {**JETBOT, **merged}.items() if value is not None}


def label_of(folder, picture=RED):
    model = Model(folder, allow_code=True)
    return model.manifest.choose(model.classify(picture)).label


def features_model(folder, manifest=FEATURES):
    return save_model(folder, manifest, [helper.make_node("Identity", ["x"], ["y"])], ["n", 2])


def test_the_manifest_sets_the_channel_order(tmp_path):
    assert label_of(colour_model(tmp_path)) == "blocked"
    assert label_of(colour_model(tmp_path, changed(picture={"channels": "bgr"}))) == "free"


def test_logits_and_probabilities_agree_and_a_temperature_softens_both(tmp_path):
    def chance(gives, temperature):
        manifest = changed(output={"gives": gives, "temperature": temperature})
        last = "Softmax" if gives == "probabilities" else "Identity"
        return Model(colour_model(tmp_path, manifest, last=last)).classify(RED)[0]

    assert chance("logits", 1) == pytest.approx(chance("probabilities", 1))
    assert chance("logits", 5) == pytest.approx(chance("probabilities", 5))
    assert 0.5 < chance("logits", 5) < 0.9 < chance("logits", 1)


def test_pictures_are_normalised_and_laid_out_as_described():
    flat = np.full((20, 40, 3), (200, 100, 0), np.uint8)
    wanted = PictureInput(width=4, height=2, layout="nhwc", scale=100, mean=(1, 0, 1), std=(2,))
    tensor = picture_tensor(flat, wanted)
    assert tensor.shape == (1, 2, 4, 3)
    assert tensor[0, 0, 0].tolist() == [0.5, 0.5, -0.5]
    assert picture_tensor(flat, PictureInput(width=4, height=2, channels="grey")).shape == (
        1,
        1,
        2,
        4,
    )


@pytest.mark.parametrize(
    ("resize", "middle_row", "top_row"),
    [
        ("stretch", [9, 5, 5, 9], [9, 5, 5, 9]),
        ("crop", [5, 5, 5, 5], [5, 5, 5, 5]),
        ("pad", [9, 5, 5, 9], [0, 0, 0, 0]),
    ],
)
def test_each_way_of_resizing(resize, middle_row, top_row):
    wide = np.full((20, 40, 3), 9, np.uint8)
    wide[:, 10:30] = 5
    red = picture_tensor(wide, PictureInput(width=4, height=4, resize=resize, scale=1))[0, 0]
    assert (red[2].tolist(), red[0].tolist()) == (middle_row, top_row)


def test_a_model_may_take_bytes(tmp_path):
    nodes = [
        helper.make_node("Cast", ["x"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMean", ["floats"], ["y"], axes=[1, 2]),
    ]
    picture = {"width": 8, "height": 8, "layout": "nhwc", "scale": 1}
    manifest = {**JETBOT, "labels": ["red", "green", "blue"], "picture": picture}
    assert (
        label_of(save_model(tmp_path, manifest, nodes, [1, 8, 8, 3], None, TensorProto.UINT8))
        == "red"
    )
    picture["scale"] = 255
    with pytest.raises(InputError, match="is bytes"):
        Model(save_model(tmp_path, manifest, nodes, [1, 8, 8, 3], None, TensorProto.UINT8))


def test_a_preprocessing_function_sees_the_picture_first(tmp_path):
    (tmp_path / "mine.py").write_text("def swap(picture):\n    return picture[..., ::-1]\n")
    assert label_of(colour_model(tmp_path, changed(preprocess="mine.py:swap"))) == "free"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def other(picture): pass", "has no function swap"),
        ("def swap(", "failed to load: SyntaxError"),
        ("def swap(picture): return 1 / 0", "preprocess failed: ZeroDivisionError"),
        ("def swap(picture): return picture / 255", "must return an RGB picture"),
    ],
)
def test_a_faulty_preprocessing_function_is_refused_at_load(tmp_path, source, words):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=words):
        Model(colour_model(tmp_path, changed(preprocess="mine.py:swap")), allow_code=True)


def test_features_bind_by_name(tmp_path):
    model = Model(features_model(tmp_path))
    chances = model.classify({"second": 2.0, "other": 9.0, "first": 3.0})
    assert np.log(chances[0] / chances[1]) == pytest.approx(1.0)
    with pytest.raises(InputError, match="the feature first is missing"):
        model.classify({"second": 2.0})


def test_a_model_of_features_needs_no_opencv(tmp_path):
    script = (
        "import sys; from system1_agent.perception.models.model import Model; "
        "Model(sys.argv[1]); sys.exit('cv2' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, features_model(tmp_path)], check=True)


MISMATCHES = [
    (changed(picture={"width": 128}), {}, r"shape \[1, 3, 224, 224\].*\[1, 3, 224, 128\]"),
    (changed(picture={"layout": "nhwc"}), {}, "layout"),
    (changed(picture={"input": "z"}), {}, "picture.input 'z' is not its input"),
    (changed(picture={"mean": [1, 2]}), {}, "picture.mean has 2 numbers"),
    (changed(picture={"std": 0}), {}, "picture.std must be above 0"),
    (changed(picture={"chanels": "bgr"}), {}, "did you mean channels"),
    (changed(labels=["a", "b", "c"]), {}, "2 scores for 3 labels"),
    (changed(labels=["a", "a"]), {}, "'a' twice"),
    (changed(output={"name": "z"}), {}, "output.name 'z' is no output"),
    (changed(output={"floor": "y"}), {}, "output.floor has the shape"),
    (changed(output={"gives": "probabilities"}), {}, "says probabilities"),
    (JETBOT, {"last": "Softmax"}, "says logits"),
    (JETBOT, {"weights": np.full((3, 2), np.nan)}, "NaN"),
    (changed(thresholds={"bloked": 0.5}), {}, "did you mean blocked"),
    (changed(thresholds={"blocked": 50}), {}, "at most 1"),
    (changed(format=2, novel_key=1), {}, "has format 2; this version reads format 1"),
    (changed(format=None), {}, "format is missing"),
    (changed(picture=None), {}, "either picture or features"),
    (changed(file="best.onnx"), {}, "best.onnx is missing; write `file: model.onnx`"),
    (changed(file="manifest.yaml"), {}, "cannot be loaded"),
]


@pytest.mark.parametrize(("manifest", "model", "words"), MISMATCHES)
def test_a_mismatch_is_refused_at_load_by_name(tmp_path, manifest, model, words):
    with pytest.raises(InputError, match=words) as refusal:
        Model(colour_model(tmp_path, manifest, **model))
    assert str(tmp_path) in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_an_onnx_file_is_not_taken_for_a_folder(tmp_path):
    with pytest.raises(InputError, match="a model is a folder"):
        Model(colour_model(tmp_path) / "model.onnx")


def test_a_missing_provider_falls_back_to_the_cpu_with_a_warning(tmp_path):
    model = Model(colour_model(tmp_path), "tensorrt")
    assert model.warning == "the execution provider tensorrt is not available, so the CPU is used"
    assert model.classify(RED).argmax() == 0
    assert not Model(tmp_path, "CPUExecutionProvider").warning


@pytest.mark.parametrize(
    ("thresholds", "choice"),
    [
        ({}, ("free", 0.7, True)),
        ({"blocked": 0.25}, ("blocked", 0.3, True)),
        ({"free": 0.9}, ("free", 0.7, False)),
    ],
)
def test_thresholds_say_when_a_label_is_given(tmp_path, thresholds, choice):
    manifest = load_manifest(colour_model(tmp_path, changed(thresholds=thresholds)))
    assert manifest.choose([0.3, 0.7]) == choice


def test_a_manifest_survives_saving_and_a_windows_editor(tmp_path):
    labels = ["Move-Forward", "v1.0 étagère"]
    manifest = load_manifest(
        colour_model(tmp_path, changed(labels=labels, thresholds={labels[1]: 0.6}))
    )
    save_manifest(tmp_path, manifest)
    file = tmp_path / "manifest.yaml"
    file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_manifest(tmp_path) == manifest


def test_a_models_python_is_not_run_unless_that_is_allowed(tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nswap = lambda p: p")
    with pytest.raises(InputError, match="set allow_code: true"):
        Model(colour_model(tmp_path, changed(preprocess="mine.py:swap")))
    assert not (tmp_path / "ran").exists()
    assert not is_changeable("sensors.eye.allow_code")
