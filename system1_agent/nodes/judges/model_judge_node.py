"""A judge node whose judges' models can be swapped while the robot drives."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from ...vocabulary import InputError
from ..base.polling import take_waiting
from .judge_node import JudgeNode

POLL_PERIOD = 0.002


class ModelJudgeNode(JudgeNode):
    """Its judges have `load(settings)`, which makes a model, and `model`, which is the one in use.

    Setting `sensors.NAME.model` loads that folder, even if it is the same, since it may have been
    trained again. The answer comes once the new model has run, so a refusal keeps the old one.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        # Always the same thread: each new one would keep an arena of freed memory.
        self.worker = ThreadPoolExecutor(max_workers=1)

    def apply(self, values: dict[str, Any]) -> None:
        ours: dict[str, Any] = {f"sensors.{name}.model": j for name, j in self.judges.items()}
        if not values.keys() <= ours.keys():
            return super().apply(values)
        settings = self.settings.changed_while_running(
            {name: self._folder(value) for name, value in values.items()}
        )
        judges = [ours[name] for name in values]
        models = [self._load(judge, settings.sensors[judge.name]) for judge in judges]
        for judge, model in zip(judges, models, strict=True):
            judge.settings, judge.model = settings.sensors[judge.name], model
            self.get_logger().info(f"{judge.name}: now uses the model {model.folder}")
        self.settings = settings
        return None

    def close(self) -> None:
        self.worker.shutdown()

    def _folder(self, value: object) -> object:
        """Relative to the robot file, as it would be in there."""
        config = self.get_parameter_or("config").value
        if not (value and config and isinstance(value, str)):
            return value
        try:
            return str(Path(config).parent / Path(value).expanduser())
        except RuntimeError as error:
            raise InputError(f"{value}: {error}") from None

    def _load(self, judge: Any, settings: object) -> Any:
        """The executor is busy with this request, so meanwhile readings are taken by hand."""
        loading = self.worker.submit(judge.load, settings)
        while not wait([loading], POLL_PERIOD).done:
            if self.freeze_timer:
                self.freeze_timer.renew(time.monotonic())
            for _, subscription in self._connections:
                for message, _ in take_waiting(subscription):
                    subscription.callback(message)
                self.intake.serve()
        return loading.result()
