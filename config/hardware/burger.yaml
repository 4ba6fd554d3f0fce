# How the simulator builds ../burger.yaml: a slow lidar that sends zero for whatever it cannot measure.
lidar: {period: 0.2, delay: 0.12, no_return: zero, too_near: zero}
