"""Downloads SigLIP from Hugging Face (813 MB), and writes the encoder that takes second looks.

It needs no photos, since its calibration comes with the package. Run it in the folder of the
robot file, or on another machine, and copy the encoder (96 MB) there under the same name.

example: system1 encoder
"""

import argparse
import os
from pathlib import Path

from ..deliberation.second_look.calibration import ENCODER_FILE
from ..learning.siglip import write_encoder
from ..vocabulary import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default=Path(), type=Path, metavar="DIR", help="its folder")


def run(options: argparse.Namespace) -> int:
    if not (options.out.is_dir() and os.access(options.out, os.W_OK)):
        raise InputError(f"{options.out} is no folder that can be written to")
    write_encoder(file := options.out.resolve() / ENCODER_FILE)
    print(f"Wrote {file}. To use it, set planner.describer to that file.")
    print(f"Without a language model: planner: {{backend: none, describer: {ENCODER_FILE}}}")
    return 0
