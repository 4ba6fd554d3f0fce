summary: It is driven 1.5 m over open floor.
group: pass
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: 1.5}
