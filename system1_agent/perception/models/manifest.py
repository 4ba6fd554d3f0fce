"""What a model's folder says about its ONNX file: what goes in, and what comes out."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import yaml

from ...settings.fields import REQUIRED, build, plain, setting, suggestion
from ...settings.robot_file import read_yaml
from ...vocabulary import InputError

FORMAT = 1
MANIFEST_FILE = "manifest.yaml"
MODEL_FILE = "model.onnx"
MAX_MEMBERS = 8
_FUNCTION = re.compile(r"[^:]+\.py:[A-Za-z_]\w*")


def _check_normalisation(mean: Sequence[float], std: Sequence[float], count: int) -> None:
    for name, values in (("mean", mean), ("std", std)):
        if len(values) not in (1, count):
            raise InputError(f"{name} has {len(values)} numbers, where 1 or {count} are needed")


def _check_names(key: str, names: Sequence[str]) -> None:
    if not names or not all(name.strip() for name in names):
        raise InputError(f"{key} must be a list of names, none of them empty")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{key} has {twice[0]!r} twice")


@dataclass(frozen=True, kw_only=True)
class PictureInput:
    input: str = setting("", "the ONNX input's name; by default the only one")
    width: int = setting(REQUIRED, "pixels", least=1, most=2048)
    height: int = setting(REQUIRED, "pixels", least=1, most=2048)
    channels: str = setting("rgb", "their order", choices=("rgb", "bgr", "grey"))
    layout: str = setting("nchw", "channels first or last", choices=("nchw", "nhwc"))
    resize: str = setting(
        "stretch", "or crop the middle, or pad", choices=("stretch", "crop", "pad")
    )
    scale: float = setting(255.0, "what pixels of 0 to 255 are divided by first", above=0)
    mean: tuple[float, ...] = setting((0.0,), "then subtracted, for all channels or for each")
    std: tuple[float, ...] = setting((1.0,), "then divided by", above=0)

    def __post_init__(self) -> None:
        _check_normalisation(self.mean, self.std, self.depth)

    @property
    def depth(self) -> int:
        return 1 if self.channels == "grey" else 3

    @property
    def shape(self) -> tuple[int, ...]:
        size = (self.height, self.width)
        return (1, self.depth, *size) if self.layout == "nchw" else (1, *size, self.depth)


@dataclass(frozen=True, kw_only=True)
class FeaturesInput:
    input: str = setting("", "the ONNX input's name; by default the only one")
    names: tuple[str, ...] = setting(REQUIRED, "the features, in the order of the input's columns")
    mean: tuple[float, ...] = setting((0.0,), "subtracted, for all features or for each")
    std: tuple[float, ...] = setting((1.0,), "then divided by", above=0)

    def __post_init__(self) -> None:
        _check_names("names", self.names)
        _check_normalisation(self.mean, self.std, len(self.names))

    @property
    def shape(self) -> tuple[int, ...]:
        return (1, len(self.names))


@dataclass(frozen=True, kw_only=True)
class Output:
    name: str = setting("", "the ONNX output with a score for each label; by default the first")
    gives: str = setting(REQUIRED, "logits or probabilities", choices=("logits", "probabilities"))
    temperature: float = setting(1.0, "what the logits are divided by, to calibrate", above=0)
    floor: str = setting("", "an output that says where the floor ends")
    novelty: str = setting("", "an output that is above 1 for a scene unlike the training data")
    embedding: str = setting("", "an output that `system1 train camera` can build on")
    cells: str = setting("", "an output with features on a grid, for the floor memory")
    label_corrects_floor: bool = setting(False, "whether the label knows more than `floor` does")


class LabelChoice(NamedTuple):
    label: str
    confidence: float
    reaches_threshold: bool


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = setting(REQUIRED, f"the version of this format, which is {FORMAT}")
    file: str = setting(MODEL_FILE, "the ONNX file in this folder")
    labels: tuple[str, ...] = setting(REQUIRED, "the labels, in the order of the model's scores")
    output: Output = setting(REQUIRED, "what comes out, such as {gives: logits}")
    picture: PictureInput | None = setting(None, "what goes into a camera's model")
    features: FeaturesInput | None = setting(None, "what goes into a model of features")
    preprocess: str = setting("", "FILE.py:FUNCTION in this folder, which sees the input first")
    thresholds: Mapping[str, float] = setting({}, "the probability at which a label is given")
    members: Mapping[str, float] = setting(
        {}, "for an ensemble: the weight of the model in each of these sub-folders"
    )

    def __post_init__(self) -> None:
        _check_names("labels", self.labels)
        if len(self.labels) < 2:
            raise InputError("labels must name at least two")
        if (self.picture is None) == (self.features is None):
            raise InputError("it must describe one input: either picture or features")
        if self.preprocess and not _FUNCTION.fullmatch(self.preprocess):
            raise InputError(f"preprocess must be FILE.py:FUNCTION, not {self.preprocess[:60]!r}")
        if self.output.floor and not (self.picture and self.picture.resize == "stretch"):
            raise InputError("output.floor needs the whole picture, so picture.resize: stretch")
        if self.output.cells and not self.output.floor:
            raise InputError("output.cells needs output.floor")
        if len(self.members) > MAX_MEMBERS or min(self.members.values(), default=0) < 0:
            raise InputError(f"members must be at most {MAX_MEMBERS}, and no weight negative")
        for label in self.thresholds:
            if label not in self.labels:
                raise InputError(f"thresholds.{label} is no label{suggestion(label, self.labels)}")

    @property
    def input(self) -> PictureInput | FeaturesInput:
        described = self.picture or self.features
        assert described
        return described

    def choose(self, probabilities: Sequence[float]) -> LabelChoice:
        """The likeliest of the labels that reach a threshold of theirs, or else of all."""
        chance = dict(zip(self.labels, map(float, probabilities), strict=True))
        reached = [label for label, least in self.thresholds.items() if chance[label] >= least]
        label = max(reached or self.labels, key=chance.__getitem__)
        return LabelChoice(label, chance[label], chance[label] >= self.thresholds.get(label, 0.0))


@dataclass(frozen=True)
class _Threshold:
    thresholds: float = setting(REQUIRED, "a probability", least=0, most=1)


def load_manifest(folder: Path) -> Manifest:
    """Raises InputError with the file's name and the mistake."""
    if not folder.is_dir():
        raise InputError(f"{folder}: a model is a folder with an ONNX file and {MANIFEST_FILE}")
    file = folder / MANIFEST_FILE
    try:
        data = read_yaml(file)
        if not isinstance(data, dict):
            raise InputError("must hold `name: value` pairs")
        # Looked at first: a later format's new keys are no typing mistakes.
        if str(version := data.get("format", FORMAT)) not in (f"{FORMAT}", f"{FORMAT}.0"):
            raise InputError(f"has format {str(version)[:20]}; this version reads format {FORMAT}")
        # Kept from `build`, since a label may be any text and a setting's name may not.
        given = data.pop("thresholds", None) or {}
        if not isinstance(given, dict):
            raise InputError("thresholds must hold `label: probability` pairs")
        thresholds = {
            str(label): build(_Threshold, {"thresholds": least}).thresholds
            for label, least in given.items()
        }
        return replace(build(Manifest, data), thresholds=thresholds)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def save_manifest(folder: Path, manifest: Manifest) -> None:
    def said(data: object) -> object:
        if not isinstance(data, dict):
            return data
        return {
            key: said(value) for key, value in data.items() if value != "" and value is not False
        }

    text = yaml.safe_dump(
        said(plain(manifest)), sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    (folder / MANIFEST_FILE).write_text(text, encoding="utf-8")
