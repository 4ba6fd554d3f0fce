meanings:
  stop: [stop, halt, freeze, hold still, stand still, stay, hold on, wait, pause, cancel, abort,
    whoa, emergency stop, stop moving, stop driving, stop turning, stop wandering, stop it,
    stop that, stop everything, don't move, do not move, dont move, brake, e-stop, estop,
    motors off, turn off the motors, turn the motors off, switch off the motors, kill the motors,
    cut the motors, shut down, come to a stop]
  resume: [resume, continue, carry on, go on, keep going]
  wander: [wander, wander around, wander about, explore, roam]
  status: [status, report, what are you doing, how are you, why did you stop]
  forward: [forward, forwards, ahead, straight, straight ahead, straight on, advance]
  back_up: [back up, backup, back, backward, backwards, reverse, back off]
  turn: [turn, rotate, spin]
  turn_around: [turn around, turn round, turn back, u-turn, about face]
  left: [left, anticlockwise, counterclockwise, counter-clockwise]
  right: [right, clockwise]
  metres: [m, metre, metres, meter, meters]
  centimetres: [cm, centimetre, centimetres, centimeter, centimeters]
  degrees: [deg, degree, degrees, °]
  release: [release]
  agree: ["yes", "y", yeah, yep, ok, okay, safe, it is safe, it's safe, its safe, harmless, go ahead]
  refuse: ["no", "n", nope, not safe, it is not safe, it's not safe, it isn't safe, unsafe]
  no_drop: [no drop, not a drop, there is no drop, there's no drop, it is not a drop,
    it's not a drop, it is no drop, no edge, there is no edge, there's no edge]
  remember: [remember that, remember, note that, keep in mind that]
  forget: [forget that, forget about, forget]
  not: [not, don't, dont, do not, never, no longer, isn't, aren't]
  filler: [please, now, right now, right away, right there, right here, here, there, immediately,
    at once, robot, the, to, by, for, go, move, drive, hey, just, thanks, thank you, a, an]
numbers: {half: 0.5, one: 1, two: 2, three: 3, four: 4, five: 5, ten: 10, twenty: 20, thirty: 30,
  forty-five: 45, fifty: 50, sixty: 60, ninety: 90}

# What may come before an order.
openers: [can you, could you, would you, will you, can we, i want you to, i need you to,
  i'd like you to, you need to, you have to, you must, you should, i said, let's, kindly, quick,
  quickly, oh, so, please, hey, robot, just, now, ok, okay, "no", make it, tell it to, time to]
# These make a stop part of a mission, as in "stop at the door".
conditions: [at, when, before, after, in, by, if, once, until, till, near, next to, beside, behind,
  then, "on", under, where, outside, inside, short of, unless, whenever]
# A mission that begins with one of these is an order to move, and so ends a stop.
motion_verbs: [go, drive, move, come, head, follow, find, return, approach, cross, enter, leave,
  patrol, visit, navigate, get, dock]

# For notes. A statement starts with a determiner, and a link parts its subject from the rest.
determiners: [the, this, that, these, those, my, our]
links: [is, are, isn't, aren't]
small_words: [a, an, in, "on", at, of, to, and, it, with, from, any, more, anymore, very, always]
