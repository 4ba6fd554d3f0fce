"""Training, calibration and evaluation of models."""
