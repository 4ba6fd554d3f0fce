"""Format 2 of the trace packs a scan's sectors. Never edit a sample: add the next one."""

import base64
import json
import zlib
from pathlib import Path

from system1_agent.recording.replay.opening import open_drive
from system1_agent.vocabulary import Finding, Sector

TRACE = Path(__file__).parent / "samples/format_2/trace"
SECTORS = tuple(Sector(Finding.OBSTACLE, n / 16, 0.0625, 1 + n / 8, 1.0, 0.125) for n in range(30))


def test_a_trace_of_format_2_reads_as_it_was_written():
    drive = open_drive(TRACE)
    (moment,) = drive
    assert moment.inputs[0].sectors == SECTORS and not drive.notes


def test_the_manuals_recipe_unpacks_the_sectors():
    step = json.loads((TRACE / "000001.jsonl").read_text().splitlines()[1])
    packed = step["inputs"][0]["packed_sectors"]
    columns = json.loads(zlib.decompress(base64.b64decode(packed)))
    assert tuple(zip(*columns, strict=True)) == SECTORS
