"""Writes a Whisper model from Hugging Face in the format of whisper.cpp, for `voice.model`.

example: ./run python -m tools.whisper_model ggml-base.bin
"""

from __future__ import annotations

import argparse
import json
import os
import struct
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

REPOSITORY = "openai/whisper-base"
_SIZES = (
    *("vocab_size", "max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers"),
    *("max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers"),
    "num_mel_bins",
)
# From the names of Hugging Face to OpenAI's own, in this order.
_NAMES = {
    "model.": "",
    "layers": "blocks",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "attn_layer_norm": "attn_ln",
    "final_layer_norm": "mlp_ln",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def sandbox_whisper() -> Path:
    """Made the first time, and kept in the sandbox."""
    if not (file := Path(os.environ["SYSTEM1_SANDBOX"], "ggml-base.bin")).exists():
        write_model(file)
    return file


def write_model(file: Path) -> None:
    config, preprocessor, vocabulary = (
        json.loads(Path(hf_hub_download(REPOSITORY, f"{name}.json")).read_bytes())
        for name in ("config", "preprocessor_config", "vocab")
    )
    filters = np.array(preprocessor["mel_filters"], "<f4")
    # GPT-2 writes each byte as a letter: itself if it is printable, and else one above 255.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(b): b for b in printable} | {chr(256 + n): b for n, b in enumerate(others)}
    draft = file.with_suffix(f".{os.getpid()}")
    with draft.open("wb") as out:
        out.write(b"lmgg" + _integers(*(config[name] for name in _SIZES), 1, *filters.shape))
        out.write(filters.tobytes() + _integers(len(vocabulary)))
        for token in sorted(vocabulary, key=vocabulary.get):
            out.write(_integers(len(token)) + bytes(byte_of[letter] for letter in token))
        for name, weights in load_file(hf_hub_download(REPOSITORY, "model.safetensors")).items():
            for old, new in _NAMES.items():
                name = name.replace(old, new)
            is_half = weights.ndim > 1 and "positional" not in name
            shape = (len(weights), 1) if "conv" in name and "bias" in name else weights.shape
            out.write(_integers(len(shape), len(name), is_half, *shape[::-1]) + name.encode())
            out.write(weights.astype("<f2" if is_half else "<f4").tobytes())
    draft.replace(file)


def _integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    write_model(parser.parse_args().file)
