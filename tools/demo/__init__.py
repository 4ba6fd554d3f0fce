"""`./run demo`: the real nodes drive a simulated robot round a course."""
