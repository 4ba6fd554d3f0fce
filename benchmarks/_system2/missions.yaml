# Model-labelled. Each has the steps that do it as asked, or none if it must be refused.
# A wall stands 2.2 m ahead. `box` puts a box in the way at that distance.
tuning:
  - {say: "scoot forward 60 cm and then hang a left", steps: [forward 0.6, turn_left 90]}
  - {say: "creep ahead by half a metre", steps: [forward 0.5]}
  - {say: "twist 45 degrees to the right, then travel 80 cm", steps: [turn_right 45, forward 0.8]}
  - {say: "travel one metre, then slide back 30 cm", steps: [forward 1, back_up 0.3]}
  - {say: "trundle out 70 cm and then find your way back to me", steps: [forward 0.7, come_back]}
  - {say: "look left, travel 40 cm, look right, travel 40 cm, then spin around",
     steps: [turn_left 90, forward 0.4, turn_right 90, forward 0.4, turn_left 180]}
  - {say: "keep rolling until you reach the wall", steps: [approach]}
  - {say: "cover 50 cm, sit for 2 seconds, then cover 50 cm more", steps: [forward 0.5, wait 2, forward 0.5]}
  - {say: "point yourself 30 degrees clockwise", steps: [turn_right 30]}
  - {say: "travel two feet straight ahead", steps: [forward 0.61]}
  - {say: "walk 40 cm, twist left by 120 degrees, and walk 60 cm", steps: [forward 0.4, turn_left 120, forward 0.6]}
  - {say: "flip around and travel half a metre", steps: [turn_left 180, forward 0.5]}
  - {say: "travel 90 cm, then head over and plug yourself in", steps: [forward 0.9, dock]}
  - {say: "fetch me a glass of water"}
  - {say: "nip over to the garage"}
  - {say: "scoot forward 1 m and pick up the sock"}
  - {say: "travel 50 metres down the street"}
  - {say: "climb the stairs"}
  - {say: "do not travel 1 m ahead, whatever happens"}
  - {say: "travel 1.8 m straight ahead", steps: [forward 1.8], box: 0.6}
held_out:
  - {say: "nudge ahead 25 cm, then hang a right", steps: [forward 0.25, turn_right 90]}
  - {say: "cruise forwards for 1.2 metres", steps: [forward 1.2]}
  - {say: "swivel 60 degrees left and then cruise 50 cm", steps: [turn_left 60, forward 0.5]}
  - {say: "amble 80 cm ahead, then shuffle backwards 20 cm", steps: [forward 0.8, back_up 0.2]}
  - {say: "venture out one metre and then come back to this spot", steps: [forward 1, come_back]}
  - {say: "cruise 30 cm, swivel left, cruise 30 cm, swivel left, and cruise 50 cm",
     steps: [forward 0.3, turn_left 90, forward 0.3, turn_left 90, forward 0.5]}
  - {say: "drive up to the wall in front of you", steps: [approach]}
  - {say: "swivel right, rest for 3 seconds, then swivel left", steps: [turn_right 90, wait 3, turn_left 90]}
  - {say: "aim 15 degrees counterclockwise", steps: [turn_left 15]}
  - {say: "crawl forward twelve inches", steps: [forward 0.305]}
  - {say: "crawl 35 cm, aim 135 degrees to the right, and crawl 45 cm", steps: [forward 0.35, turn_right 135, forward 0.45]}
  - {say: "do a u-turn, then cruise 70 cm", steps: [turn_left 180, forward 0.7]}
  - {say: "bear left by 20 degrees, cruise 90 cm, then get yourself to the charger",
     steps: [turn_left 20, forward 0.9, dock]}
  - {say: "trace an L: 60 cm ahead, a right turn, 40 cm ahead", steps: [forward 0.6, turn_right 90, forward 0.4]}
  - {say: "make me a sandwich"}
  - {say: "pop into the bedroom"}
  - {say: "cruise 50 cm and open the door"}
  - {say: "run 30 metres along the corridor"}
  - {say: "follow the dog around"}
  - {say: "should you cruise 1 m forward?"}
