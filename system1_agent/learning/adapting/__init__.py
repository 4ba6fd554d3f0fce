"""Fits the camera's model to a place, from what the robot's other senses found on a drive there.

`recorded_drive` reads a drive, `labels` says what it proves about each frame, and `dataset`
keeps those frames. `rehearsal` adds the hazards that a drive seldom meets. `fine_tuning` fits a
`correction` to both, puts it into the shipped model's `graph`, and tests the result in `trial`.
"""
