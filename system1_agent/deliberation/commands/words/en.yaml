meanings:
  stop: [stop, halt, freeze, hold still, stand still, stay, hold on, wait, pause, cancel, abort,
    whoa, emergency stop, stop moving, stop driving, stop turning, stop wandering, stop it,
    stop that, stop everything, don't move, do not move, dont move, brake, e-stop, estop,
    motors off, turn off the motors, turn the motors off, switch off the motors, kill the motors,
    cut the motors, shut down, come to a stop, hold it, hang on, wait for, pause for, that's enough,
    that's far enough, no further]
  resume: [resume, continue, carry on, go on, keep going, keep moving, proceed]
  wander: [wander, wander around, wander about, explore, roam, roam around, drive around,
    explore the room]
  status: [status, report, status report, what are you doing, how are you, why did you stop,
    why have you stopped, why are you stopped, why aren't you moving, why are you not moving,
    what's wrong, what is wrong, what happened, what's your status, what is your status,
    what's going on, are you stuck, are you ok, are you okay, what do you see, what's the matter,
    why did it stop, why did we stop, why did the robot stop, why has it stopped, why is it stopped,
    why has the robot stopped, why isn't it moving, why is it not moving, why won't it move,
    why won't you move, why doesn't it move, why don't you move, what is it doing, is it stuck]
  forward: [forward, forwards, ahead, straight, straight ahead, straight on, advance, onward]
  back_up: [back up, backup, back, backward, backwards, reverse, back off, back away, retreat]
  turn: [turn, rotate, spin, pivot, turning, face, veer, swing]
  turn_around: [turn around, turn round, turn back, u-turn, u turn, about face, spin around,
    face the other way, turning around]
  left: [left, anticlockwise, anti-clockwise, counterclockwise, counter-clockwise,
    counter clockwise]
  right: [right, clockwise]
  go_round: [go round, go around, get round, get around, pass it, go round it, go around it]
  metres: [m, metre, metres, meter, meters]
  centimetres: [cm, centimetre, centimetres, centimeter, centimeters]
  millimetres: [mm, millimetre, millimetres, millimeter, millimeters]
  feet: [ft, foot, feet]
  inches: [inch, inches]
  degrees: [deg, degree, degrees, °]
  circle: [circle, circles, rotation, revolution]
  seconds: [s, sec, secs, second, seconds]
  times: [times]
  then: [then, and, and then, after that, afterwards, next, finally, followed by]
  a_bit: [a bit, a little, a little bit, a tiny bit, slightly, a touch, a tad, a step]
  slow_down: [slow down, too fast, this is too fast, that is too fast, that's too fast]
  slowly: [slowly, slow, slower, gently, carefully, not so fast, take it easy, at a crawl]
  speed_up: [speed up, faster, hurry up, normal speed, quicker]
  go_to: [go to, drive to, head to, head for, move to, navigate to, come to, go into, go back to,
    return to, head back to, come back to, go over to, head over to, get to, take me to]
  come_back: [come back, come back here, return, get back here, retrace your steps,
    go back to where you were]
  go_to_start: [go back to where you started, back to where you started, back to the start,
    return to where you started, go back to the start, return to the start, go to the start,
    come back to the start, come back to where you started, go back to the beginning,
    return to the beginning, go back to start, return to start]
  dock: [dock, charge, recharge, go and charge, charge yourself, charge up, charger, go home,
    return home, come home, head home, go back home, charging station, docking station,
    charging dock, charge your battery, base]
  undock: [undock, leave the dock, leave your dock, leave the charger, get off the dock,
    get off the charger, come off the dock]
  where: [where are you, where you are, your position, your location, what's your position,
    what is your position, what's your location, what is your location, which room are you in,
    what room are you in, where is it, where is the robot, where am i, where are we]
  battery: [battery, battery level, battery status, what's your battery level, what's your battery,
    what is your battery level, what's the battery level, what is the battery level,
    how is your battery, how's your battery, how is the battery, how's the battery,
    how much battery is left, how much battery do you have, how much battery do you have left,
    how much charge is left, is your battery low, are you charging]
  memories: [what do you remember, what do you know, what have you learnt, what have you learned,
    notes, places, zones, phrases, list notes, list places, list zones, list phrases,
    list your notes, list your places, list your zones, list your phrases, list the notes,
    list the places, list the zones, show notes, show places, show your notes,
    what places do you know, which places do you know]
  help: [help, help me, what can you do, what can i say, commands, what commands do you know]
  reset: [reset]
  undo: [undo, undo that, bring it back]
  without_zones: [drive without zones, go without zones, drive without your zones]
  observe_mode: [observe mode, mode observe]
  guard_mode: [guard mode, mode guard]
  assist_mode: [assist mode, mode assist]
  auto_mode: [auto mode, mode auto]
  release: [release]
  agree: ["yes", "y", yeah, yep, ok, okay, safe, it is safe, it's safe, its safe, harmless,
    go ahead, sure, all right, alright, do it]
  refuse: ["no", "n", nope, not safe, it is not safe, it's not safe, it isn't safe, unsafe]
  no_drop: [no drop, not a drop, there is no drop, there's no drop, it is not a drop,
    it's not a drop, it is no drop, no edge, there is no edge, there's no edge]
  # The rest of the sentence goes with each of these.
  remember: [remember that, remember, note that, keep in mind that]
  forget: [forget that, forget about, forget]
  name_place: [this is the, this is my, this is our, this place is, this place is called,
    this room is, this spot is, call this, call this place, call this spot, call this room,
    you are in the, you're in the, we are in the, we're in the, name this place,
    remember this place as, remember this as, mark this as, here is the, here's the]
  extend_place: [this is also, this is still]
  keep_out: [stay out of, keep out of, stay away from, keep away from, keep off, stay off, avoid,
    don't enter, do not enter, never enter, don't go into, do not go into, never go into,
    don't go in, do not go in, never go in, never go to]
  allow: [you may enter, you can enter, you may go into, you can go into, you may go in,
    you can go in, allow, remove the zone,
    remove this zone, delete the zone, lift the zone]
  not: [not, don't, dont, do not, never, no longer, isn't, aren't, can't, cannot, won't, shouldn't,
    mustn't, didn't, without]
  filler: [please, now, right now, right away, right there, right here, here, there, immediately,
    at once, robot, the, to, by, for, go, move, drive, hey, just, thanks, thank you, a, an, for me,
    your, about, around, round, roughly, approximately, exactly, another, more, first, of, make, take, do,
    head, roll, come, moving, going, driving, "on", towards, toward, i want you to, i need you to,
    i'd like you to, i would like you to, let's, kindly, hi, hello, switch, change, set, tell me,
    me, show me, on the spot, in place, side, again, further, time to]
numbers: {zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9,
  ten: 10, eleven: 11, twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16,
  seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50,
  sixty: 60, seventy: 70, eighty: 80, ninety: 90}
multipliers: {hundred: 100}
fractions: {half: 0.5, quarter: 0.25, three quarters: 0.75, full: 1, whole: 1}
counts: {once: 1, twice: 2, thrice: 3}
point: [point]
# Before a number these say nothing, and after a turn they make it half a circle.
roughly: [about, around, round]
# By itself after a move, this takes that move back.
returning: [back]
articles: [a, an]

# These make a request of what ends like a question.
polite: [can you, could you, would you, will you, would you mind, do you mind, how about you]
# What may come before a stop.
openers: [can we, you need to, you have to, you must, you should, i said, quick, quickly, oh, so,
  ok, okay, "no", make it, tell it to]
# These make a stop part of a mission, as in "stop at the door".
conditions: [at, when, before, after, in, by, if, once, until, till, near, next to, beside, behind,
  then, "on", under, where, outside, inside, short of, unless, whenever]
# A mission that begins with one of these is an order to move, and so ends a stop.
motion_verbs: [go, drive, move, come, head, follow, find, return, approach, cross, enter, leave,
  patrol, visit, navigate, get, dock]
# With one of these, the order of the words may not be that of the deeds, or no deed is wanted.
cautions: [if, when, whenever, unless, before, after, instead, except, but, or, maybe, later,
  tomorrow, yesterday, was, were, did, had, would, "no", rather, nearly, almost, less, than, until,
  double, opposite, pretend, imagine, minutes, minute, hour, hours, away, stop, cancel, quit]
question_words: [what, what's, why, where, when, how, who, which, is, are, do you, does, did,
  should, shall, have you, has, was, were, am, can i, can the, can it, will it]
# A note with one of these asks for something that no note can enforce.
wishes: [must, should, always, only, stay, keep, avoid, slow, slowly, careful]
off_limits: [is off limits, is off-limits, is out of bounds, is forbidden, is a no-go zone,
  is a keep-out zone, is not allowed]
# "This is" names a place only before one of these, or before someone's name.
this_is: [this is, here is]
rooms: [room, kitchen, bedroom, bathroom, hall, hallway, corridor, office, study, garage, lab,
  lounge, nursery, workshop, desk, entrance]
this_spot: [here, this place, this area, this spot, this room]

# For notes. A statement starts with a determiner, and a link parts its subject from the rest.
determiners: [the, this, that, these, those, my, our]
links: [is, are, isn't, aren't]
small_words: [a, an, in, "on", at, of, to, and, it, with, from, any, more, anymore, very, always]
spellings: []

# What the intent classifier learns from: other ways to say each plain command.
examples:
  forward: [scoot up, inch closer, creep up, step up, come closer, get nearer, nudge forward,
    push on, walk on, keep heading that way, move closer to it]
  back up: [scoot back, step back, give me some room, get back, move away from it, pull back,
    you are too close, make some space]
  turn left: [hang a left, look to the left, bear left, lean leftwards, point left]
  turn right: [hang a right, look to the right, bear right, lean rightwards, point right]
  turn around: [look behind you, flip around, point the other way, face the opposite direction]
  slow down: [ease off, go easy, you are going too quickly, reduce your speed, be gentle,
    lower the speed]
  speed up: [get a move on, pick up the pace, increase your speed, you are too slow, step on it]
  come back: [get yourself back here, undo that move, head back the way you came, come to me,
    back where you began]
  go charge: [plug yourself in, top up your battery, find some power, get some juice,
    find your charger, time for bed, park at the station]
  undock: [unplug yourself, leave your station, get out of the charging bay]
  wander: [have a look round, go for a stroll, take a walk, do some exploring, patrol the house]
  status: [what is the problem, what's up, is everything fine, what is holding you,
    tell me how things are, why are you standing there]
  where are you: [which place is this, where have you got to, tell me your whereabouts,
    where did you end up]
  battery level: [how much power do you have, how much juice is left, are you running low,
    what percent are you at, how full are you]
  what do you remember: [read me my notes, what did i tell you, what is in your memory,
    show everything you have stored]
  help: [how does this work, how do i use you, what are my options, give me instructions]
