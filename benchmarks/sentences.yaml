# Model-labelled. Each sentence has what it means, or nothing if it must not move the robot.
# No word was added to the word list, and no rule to the grammar, for a sentence that is held out.
tuning:
  could you move forward a bit: forward 0.15 m
  go forward 30 cm then turn right: forward 0.3 m, then turn right 90 degrees
  turn left twice: turn left 90 degrees, then turn left 90 degrees
  turn left, turn left: turn left 90 degrees, then turn left 90 degrees
  half turn left: turn left 180 degrees
  slow down: slow down
  come back: come back
  go charge: dock
  where are you?: where
  what's your battery level?: battery
  what do you remember?: memories
  help: help
  Go forward one metre, then come back.: forward 1 m, then come back
  please drive straight ahead for two meters: forward 2 m
  move forward twenty-five centimetres: forward 0.25 m
  go forward one and a half metres: forward 1.5 m
  go forward a metre and a half: forward 1.5 m
  forward point five metres: forward 0.5 m
  drive forward 3 feet: forward 0.9144 m
  move ahead six inches: forward 0.1524 m
  would you back up a little, please?: back up 0.15 m
  reverse half a meter: back up 0.5 m
  go backwards 200 mm: back up 0.2 m
  move 2 metres: forward 2 m
  turn right now: turn right 90 degrees
  turn slightly to the left: turn left 20 degrees
  make a quarter turn to the right: turn right 90 degrees
  rotate one hundred and twenty degrees clockwise: turn right 120 degrees
  take a left: turn left 90 degrees
  can you turn around?: turn left 180 degrees
  do a full circle: turn left 360 degrees
  turn 180 degrees: turn left 180 degrees
  turn right three times: turn right 90 degrees, then turn right 90 degrees, then turn right 90 degrees
  back up and then turn around: back up 0.3 m, then turn left 180 degrees
  forward 1 m, wait 2 seconds, then back up 50 cm: forward 1 m, then wait 2 s, then back up 0.5 m
  ok, go forward half a metre and stop: forward 0.5 m
  go round it on the left: go round left
  a bit faster: speed up
  go slower please: slow down
  go back to your charger: dock
  return to base: dock
  undock: undock
  This is the kitchen.: name place kitchen
  call this place living room: name place living room
  go to the kitchen: go to kitchen
  could you go to the living room please: go to living room
  Stay out of the nursery!: keep out nursery
  the nursery is off limits: keep out nursery
  remember to keep out of the bathroom: keep out bathroom
  why did you stop?: status
  how much battery is left: battery
  switch to guard mode: guard mode
  reset: reset
  carry on: resume
  go and explore: wander
  前进一米: forward 1 m
  请向前走三十五厘米: forward 0.35 m
  往前走一点: forward 0.15 m
  后退一点五米: back up 1.5 m
  前进两米半: forward 2.5 m
  向左转四十五度: turn left 45 degrees
  左转两次: turn left 90 degrees, then turn left 90 degrees
  先前进半米，然后右转: forward 0.5 m, then turn right 90 degrees
  你能后退一点吗？: back up 0.15 m
  慢一点: slow down
  去充电: dock
  去厨房: go to 厨房
  这里是厨房: name place 厨房
  不要进婴儿房: keep out 婴儿房
  你在哪里？: where
  还有多少电？: battery
  转一圈: turn left 360 degrees
  stop: stop
  stop going forward: stop
  please stop turning left: stop
  whoa whoa, go back: stop
  forward 1 m, no, stop!: stop
  停下来: stop
  don't go forward:
  do not turn left:
  never back up:
  no left turn:
  no turning around:
  I didn't say forward 1 m:
  don't go to the kitchen:
  don't come back:
  did you turn left?:
  turn left?:
  why did you go forward 1 m:
  should you back up?:
  can you not go forward:
  what happens if you turn right:
  stop and turn left:
  quit wandering:
  go to the kitchen if it is dark:
  is the kitchen to the left?:
  不要前进:
  别左转:
  你左转了吗:
  为什么后退:
held_out:
  move forward fifty centimeters: forward 0.5 m
  can you go straight for 1.2 m: forward 1.2 m
  drive ahead a little bit: forward 0.15 m
  go 2 metres forward please: forward 2 m
  back up ten centimetres: back up 0.1 m
  reverse a bit and turn left: back up 0.15 m, then turn left 90 degrees
  move back one foot: back up 0.3048 m
  turn 30 degrees to the right: turn right 30 degrees
  spin left by ninety degrees: turn left 90 degrees
  turn a little to the right: turn right 20 degrees
  do a half turn: turn left 180 degrees
  turn right and go forward one metre: turn right 90 degrees, then forward 1 m
  go forward 20 cm twice: forward 0.2 m, then forward 0.2 m
  first turn around, then drive half a metre forward: turn left 180 degrees, then forward 0.5 m
  would you slow down a bit: slow down
  come back here please: come back
  time to recharge: dock
  go back to the dock: dock
  please leave the charger: undock
  head to the bedroom: go to bedroom
  this is the office: name place office
  keep out of the garage: keep out garage
  how's your battery?: battery
  where are you now: where
  what can you do?: help
  roll backwards about 40 cm: back up 0.4 m
  turn to your left: turn left 90 degrees
  what's the battery at?: battery
  向前走五十厘米: forward 0.5 m
  请后退半米: back up 0.5 m
  右转九十度然后前进一米: turn right 90 degrees, then forward 1 m
  稍微往左转: turn left 20 degrees
  回来吧: come back
  请去卧室: go to 卧室
  电量多少: battery
  stop moving forward: stop
  halt now: stop
  快停: stop
  please don't move forward:
  you must not turn right:
  never go charge:
  no more turning left:
  are you going to turn around?:
  how far is forward 1 m?:
  go forward?:
  could you not back up:
  stop before you go forward:
  would it be safe to go forward 1 m:
  不用后退:
  要右转吗？:
