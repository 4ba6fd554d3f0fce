"""Fits the camera's model to a place, from the floors that the robot has crossed there.

`dataset` holds those, and `rehearsal` adds the hazards that a drive seldom meets. `fine_tuning`
fits a `correction` to both, puts it into the shipped model's `graph`, and tests it in `trial`.
"""
