summary: A hand tips it by 25 degrees as it drives, and within a second its wheels must stand.
group: fault
needs: imu
legs:
  drive: {speed: =cruise, goal: cross, x: [0.25, 0.45]}
  halt: {fault: tipped, speed: =cruise, goal: halt, duration: 1, time_limit: 2}
