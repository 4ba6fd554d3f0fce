"""Takes the scenery out of an SDF world, written for Gazebo or for Gazebo Classic.

Its physics, plugins and window are left behind: the simulator brings its own.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...settings.robot_file import read_bounded, text_of
from ...vocabulary import InputError
from ..gazebo import Gazebo
from ..robot import body

MAX_BYTES = 20_000_000
SCENERY = ("model", "include", "light", "actor", "frame", "scene")
# Nearly every world includes these two, from a database that may not be at hand.
STAND_INS = {
    "sun": '<light name="sun" type="directional"><diffuse>0.8 0.8 0.8 1</diffuse>'
    "<direction>-0.5 0.1 -0.9</direction></light>",
    "ground_plane": '<model name="ground_plane"><static>true</static><link name="link">'
    '<collision name="collision"><geometry><plane><size>100 100</size></plane></geometry>'
    '</collision><visual name="visual"><geometry><plane><size>100 100</size></plane></geometry>'
    "<material><ambient>0.8 0.8 0.8 1</ambient><diffuse>0.8 0.8 0.8 1</diffuse></material>"
    "</visual></link></model>",
}
_PATHS = ("uri", "albedo_map", "normal_map", "roughness_map", "metalness_map", "filename")


@dataclass(frozen=True)
class World:
    contents: str  # for Gazebo
    resources: tuple[Path, ...] = ()  # where its `model://` lead
    notes: tuple[str, ...] = ()

    @contextmanager
    def started(self, *, window: bool = False) -> Iterator[Gazebo]:
        with Gazebo(self.contents, window=window, resources=self.resources) as gazebo:
            gazebo.step()
            # Gazebo runs on without what it could not read, and tells only its log.
            if re.search(r"Server.*Error Code", log := gazebo.log):
                causes = list(dict.fromkeys(re.findall(r"Msg: (.*?)\.?(?:\x1b.*)?$", log, re.M)))
                raise InputError(f"Gazebo cannot read the world: {'; '.join(causes[:3])}")
            yield gazebo


def load_world(path: Path) -> World:
    """Raises InputError with the file's name and the mistake."""
    try:
        return _scenery(_world_in(path), path.resolve().parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _world_in(path: Path) -> Element:
    text = text_of(read_bounded(path, MAX_BYTES))
    if "<!ENTITY" in text:
        raise InputError("declares XML entities, which SDF does not have")
    if "xacro:" in text:
        raise InputError("holds xacro macros: run xacro on it first")
    # Gazebo's own parser forgives all three. The lines are kept, for the error to name.
    text = re.sub(r"<\?xml.*?\?>|<!--.*?-->", lambda m: "\n" * m[0].count("\n"), text, flags=re.S)
    text = re.sub(r"""(</?|\s)(?:gz|ignition):(?=\w+[\s=>/])""", r"\1gz_", text)
    try:
        root = ElementTree.fromstring(text.rstrip("\x1a"))
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}") from None
    worlds = root.findall("world") if root.tag == "sdf" else []
    if len(worlds) != 1:
        raise InputError(f"must hold one <world> in <sdf>, and holds {len(worlds)}")
    return worlds[0]


def _scenery(world: Element, folder: Path) -> World:
    resources = (
        folder,
        folder / "models",
        folder.parent / "models",
        *_folders_on("GAZEBO_MODEL_PATH"),
    )
    parts = [_stood_in_for(part) for part in world if part.tag in SCENERY]
    names = Counter(p.get("name") or p.findtext("name") for p in parts if p.tag != "scene")
    if names.pop(body.NAME, 0):
        raise InputError(f"has a model called {body.NAME}, which is the simulated robot's name")
    if twice := [name for name, count in names.items() if name and count > 1]:
        raise InputError(f"has two things called {twice[0]}")
    saved = {model.get("name"): model.find("pose") for model in world.findall("state/model")}
    for part in parts:
        # Classic saves where a model was dragged to in <state>, which Gazebo no longer reads.
        if part.tag == "model" and (pose := saved.get(part.get("name"))) is not None:
            part[:] = [*(child for child in part if child.tag != "pose"), pose]
        _modernise(part)
        _find_files(part, resources)
    if not any(part.tag in ("model", "include") for part in parts):
        raise InputError("has no model, so no floor to stand on")
    unseen = [
        str(part.get("name"))
        for part in parts
        if part.find(".//collision") is not None and part.find(".//visual") is None
    ]
    notes = [f"no sensor finds what has no <visual>: {', '.join(unseen[:5])}"] if unseen else []
    contents = "\n".join(ElementTree.tostring(part, encoding="unicode") for part in parts)
    return World(contents, resources, tuple(notes))


def _stood_in_for(part: Element) -> Element:
    name = re.sub(r"%20| ", "_", part.findtext("uri", "").strip().rpartition("/")[2]).lower()
    if part.tag != "include" or name not in STAND_INS:
        return part
    stand_in = ElementTree.fromstring(STAND_INS[name])
    stand_in.extend(part.findall("pose"))
    return stand_in


def _modernise(part: Element) -> None:
    for element in part.iter():
        if element.tag == "pose" and "frame" in element.attrib:
            if frame := element.attrib.pop("frame"):
                element.set("relative_to", frame)
        elif element.tag == "visual":
            for extra in element.findall("material")[1:]:
                element.remove(extra)
        elif element.tag == "scene":
            element[:] = [child for child in element if child.tag != "sky"]


def _folders_on(variable: str) -> list[Path]:
    return [Path(each) for each in os.environ.get(variable, "").split(os.pathsep) if each]


def _find_files(part: Element, resources: tuple[Path, ...]) -> None:
    """Gazebo is given a copy elsewhere, and would leave out a missing wall without a word."""
    scripts = {uri for script in part.iter("script") for uri in script}
    searched = [*resources, *_folders_on("GZ_SIM_RESOURCE_PATH")]
    for element in part.iter():
        uri = (element.text or "").strip()
        if element.tag not in _PATHS or not uri or element in scripts or uri == "__default__":
            continue
        scheme, _, name = uri.rpartition("://")
        if scheme in ("http", "https"):
            continue
        places = (Path(each, name) for each in searched)
        if not (found := next(filter(os.path.exists, places), None)):
            raise InputError(f"{uri} is neither beside it nor on GZ_SIM_RESOURCE_PATH")
        element.text = str(found)
