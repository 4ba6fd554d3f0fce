"""Synthesised speech, and the noise of motors."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig
from scipy.signal import resample_poly

RATE = 16_000
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
WITHOUT_CHANCE = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, length_scale=1.15)


@cache
def _voice(name):
    model, config = (
        hf_hub_download("rhasspy/piper-voices", VOICES[name] + end) for end in ("", ".json")
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))


def spoken(text, voice="ljspeech"):
    chunks = list(_voice(voice).synthesize(text, WITHOUT_CHANCE))
    sound = resample_poly(
        np.concatenate([c.audio_float_array for c in chunks]), RATE, chunks[0].sample_rate
    )
    return 0.1 * sound / sound.std()


def motors(seconds):
    """The whine of two geared motors and the rattle of wheels, 10 dB below the speech."""
    time, random = np.arange(round(seconds * RATE)) / RATE, np.random.default_rng(0)
    phase = 2 * np.pi * (time + 0.004 * np.sin(2 * np.pi * 1.3 * time))
    whine = sum(np.sin(n * pitch * phase) / n for pitch in (187, 203) for n in range(1, 12))
    rattle = np.convolve(random.normal(size=len(time)), np.ones(4), "same")
    noise = whine / whine.std() + rattle / rattle.std()
    return 0.032 * noise / noise.std()


def over_motors(sound):
    """As a microphone gives it, with a second of noise before it and two after it."""
    padded = np.pad(sound, (RATE, 2 * RATE))
    mixed = np.clip(padded + motors(len(padded) / RATE), -1, 1)
    return (mixed * 32767).astype("<i2").tobytes()
