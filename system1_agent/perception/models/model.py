"""A model's folder, loaded: checked against its manifest, warmed up, and ready to run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ...settings.fields import suggestion
from ...vocabulary import InputError
from .manifest import Manifest, load_manifest

Array = NDArray[Any]

MAX_MODEL_BYTES = 1_000_000_000
_CPU = "CPUExecutionProvider"
_TYPES = {
    "tensor(float)": np.float32,
    "tensor(double)": np.float64,
    "tensor(float16)": np.float16,
    "tensor(uint8)": np.uint8,
}
_ROUNDING = 0.02  # of probabilities that should add up to 1


class Prediction(NamedTuple):
    probabilities: Array  # calibrated, in the order of the manifest's labels
    floor: Array | None = None
    novelty: float = 0.0
    embedding: Array | None = None
    cells: Array | None = None  # by feature, row and column


class Model:
    """Raises InputError, naming the folder, for whatever is wrong with it: at load or later."""

    def __init__(
        self, folder: str | Path, provider: str = "cpu", *, allow_code: bool = False
    ) -> None:
        self.folder = Path(folder).expanduser()
        self.manifest: Manifest = load_manifest(self.folder)
        self.warning = ""
        if self.manifest.members:
            raise self._fault("it is an ensemble, where a single model is needed")
        if self.manifest.preprocess and not allow_code:
            raise self._fault(
                f"it would run the Python in {self.manifest.preprocess[:60]}; if you trust that, "
                "set allow_code: true for its sensor in the robot file, or give --allow-code"
            )
        try:
            self._preprocess = self._load_function() if self.manifest.preprocess else None
            self._session = self._open(provider)
            self._input, self._type = self._bind_input()
            self._outputs = self._bind_outputs()
        except InputError as error:
            raise self._fault(str(error)) from None
        self._warm_up()

    def predict(self, given: Array | Mapping[str, float]) -> Prediction:
        """For an RGB picture, or for features by name."""
        results = self._run(self._tensor(given))
        floor, novelty, embedding = (results.get(key) for key in ("floor", "novelty", "embedding"))
        if floor is not None and (floor.ndim != 4 or floor.shape[:2] != (1, 2)):
            raise self._fault(
                f"output.floor has the shape {floor.shape}, not (1, 2, rows, columns)"
            )
        if (cells := results.get("cells")) is not None and not (
            floor is not None and cells.ndim == 4 and not any(np.mod(floor.shape, cells.shape)[2:])
        ):
            raise self._fault(
                f"output.cells has the shape {cells.shape}, not (1, features, rows, columns) "
                "with rows and columns that divide those of output.floor"
            )
        return Prediction(
            self._probabilities(results["name"]),
            None if floor is None else floor[0],
            0.0 if novelty is None else float(novelty.max()),
            None if embedding is None else embedding.ravel(),
            None if cells is None else cells[0],
        )

    def classify(self, given: Array | Mapping[str, float]) -> Array:
        return self.predict(given).probabilities

    def _fault(self, what: str) -> InputError:
        return InputError(f"model {self.folder}: {what}")

    def _load_function(self) -> Callable[[Any], Any]:
        name, _, function = self.manifest.preprocess.partition(":")
        file = self.folder / name
        # Not imported: each load must see the file as it is now, and leave nothing behind.
        names: dict[str, Any] = {"__name__": __name__, "__file__": str(file)}
        try:
            exec(compile(file.read_bytes(), file, "exec"), names)
        except (Exception, SystemExit) as error:
            raise InputError(f"preprocess: {name} failed to load: {_one_line(error)}") from None
        if not callable(found := names.get(function)):
            raise InputError(f"preprocess: {name} has no function {function}")
        return found  # type: ignore[no-any-return]

    def _open(self, provider: str) -> Any:
        file = self.folder / self.manifest.file
        if not file.is_file():
            others = sorted(other.name for other in self.folder.glob("*.onnx"))
            hint = f"; write `file: {others[0]}` in the manifest" if others else ""
            raise InputError(f"{self.manifest.file} is missing{hint}")
        if file.stat().st_size > MAX_MODEL_BYTES:
            raise InputError(f"{file.name} is larger than {MAX_MODEL_BYTES // 10**6} MB")
        wanted = provider.lower().removesuffix("executionprovider") + "executionprovider"
        found = [name for name in onnxruntime.get_available_providers() if name.lower() == wanted]
        if found != [_CPU]:
            try:
                if found and found[0] in (session := _session(file, found[0])).get_providers():
                    return session
                fault = "is not available"
            except InputError as error:
                fault = f"failed ({error})"
            self.warning = f"the execution provider {provider} {fault}, so the CPU is used"
        return _session(file, _CPU)

    def _bind_input(self) -> tuple[str, type]:
        described = self.manifest.input
        key = "picture" if self.manifest.picture else "features"
        inputs = {each.name: each for each in self._session.get_inputs()}
        if len(inputs) != 1:
            raise InputError(f"it must have one input, and has {len(inputs)}: {', '.join(inputs)}")
        name = described.input or next(iter(inputs))
        if name not in inputs:
            raise InputError(f"{key}.input {name!r} is not its input{suggestion(name, inputs)}")
        shape, kind = inputs[name].shape, inputs[name].type
        if shape and (
            len(shape) != len(described.shape)
            or any(
                isinstance(size, int) and size != ours
                for size, ours in zip(shape, described.shape, strict=True)
            )
        ):
            keys = "width, height, channels and layout" if self.manifest.picture else "names"
            raise InputError(
                f"its input {name} has the shape {shape}, "
                f"but the {keys} under {key} make {list(described.shape)}"
            )
        if kind not in _TYPES:
            raise InputError(f"its input {name} is a {kind}, not floats or bytes")
        picture = self.manifest.picture
        is_raw = picture and (picture.scale, {*picture.mean}, {*picture.std}) == (1, {0}, {1})
        if _TYPES[kind] is np.uint8 and not is_raw:
            raise InputError(f"its input {name} is bytes: give picture.scale 1, no mean and no std")
        return name, _TYPES[kind]

    def _bind_outputs(self) -> dict[str, str]:
        offered = [each.name for each in self._session.get_outputs()]
        output = self.manifest.output
        named = {key: getattr(output, key) for key in ("floor", "novelty", "embedding", "cells")}
        bound = {"name": output.name or offered[0], **{k: v for k, v in named.items() if v}}
        for key, name in bound.items():
            if name not in offered:
                raise InputError(f"output.{key} {name!r} is no output{suggestion(name, offered)}")
        return bound

    def _warm_up(self) -> None:
        """Also finds the mismatches that only show in a result."""
        random = np.random.default_rng(0)
        given: Array | dict[str, float]
        if features := self.manifest.features:
            values = random.random(len(features.names)) * features.std + features.mean
            given = dict(zip(features.names, values, strict=True))
        else:
            given = random.integers(0, 256, (240, 320, 3), np.uint8)
        self.predict(given)
        scores = self._run(self._tensor(given))["name"]
        is_softmax = scores.min() > 0 and _are_probabilities(scores, within=1e-6)
        if self.manifest.output.gives == "logits" and is_softmax:
            raise self._fault("output.gives says logits, but its scores are probabilities")

    def _tensor(self, given: Array | Mapping[str, float]) -> Array:
        if self._preprocess:
            try:
                given = self._preprocess(
                    dict(given) if isinstance(given, Mapping) else given.copy()
                )
            except (Exception, SystemExit) as error:
                raise self._fault(f"preprocess failed: {_one_line(error)}") from None
        if picture := self.manifest.picture:
            # Imported late: a robot without a camera needs no OpenCV.
            from .pictures import is_picture, picture_tensor

            if not is_picture(given):
                raise self._fault("preprocess must return an RGB picture of uint8")
            return picture_tensor(np.asarray(given), picture)
        features = self.manifest.features
        assert features
        try:
            row = np.array([[given[name] for name in features.names]], np.float64)
        except KeyError as error:
            raise self._fault(f"the feature {error.args[0]} is missing") from None
        except (TypeError, ValueError, IndexError):
            raise self._fault("preprocess must return numbers by name") from None
        return np.asarray((row - features.mean) / features.std)

    def _run(self, tensor: Array) -> dict[str, Array]:
        try:
            feed: dict[str, Array] = {self._input: np.ascontiguousarray(tensor, self._type)}
            raw = self._session.run(list(self._outputs.values()), feed)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise self._fault(f"it failed to run: {_one_line(error)}") from None
        for name, result in zip(self._outputs.values(), raw, strict=True):
            if not isinstance(result, np.ndarray) or result.dtype.kind != "f" or not result.size:
                raise self._fault(f"its output {name} is no tensor of floats; see output.name")
            if not np.isfinite(result).all():
                raise self._fault(f"its output {name} holds NaN or Inf")
        return dict(zip(self._outputs, raw, strict=True))

    def _probabilities(self, result: Array) -> Array:
        scores, output = result.astype(np.float64).ravel(), self.manifest.output
        if len(scores) != len(self.manifest.labels):
            raise self._fault(
                f"it gives {len(scores)} scores for {len(self.manifest.labels)} labels"
            )
        if output.gives == "probabilities":
            if not _are_probabilities(scores, within=_ROUNDING):
                raise self._fault("output.gives says probabilities, but its scores are not")
            scores = np.log(np.maximum(scores, 1e-30))
        odds = np.exp((scores - scores.max()) / output.temperature)
        return np.asarray(odds / odds.sum())


def _are_probabilities(scores: Array, within: float) -> bool:
    return bool(scores.min() >= 0 and abs(scores.sum() - 1) <= within)


def open_session(model: str | bytes, provider: str = _CPU) -> Any:
    """From an ONNX file's name, or from its contents."""
    options = onnxruntime.SessionOptions()
    # With more threads it spins between frames, and takes a whole core from the robot.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    providers = list(dict.fromkeys([provider, _CPU]))
    return onnxruntime.InferenceSession(model, options, providers=providers)


def _session(file: Path, provider: str) -> Any:
    try:
        return open_session(str(file), provider)
    except Exception as error:
        raise InputError(f"{file.name} cannot be loaded: {_one_line(error)}") from None


def _one_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
