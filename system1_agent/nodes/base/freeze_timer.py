"""Has the kernel kill this process if it freezes, so that its launch starts it again.

A thread or a signal handler would freeze with it, and `ros2 launch` only notices an end.
"""

import ctypes
import signal
import time

_RENEW_PERIOD = 0.5
_rt = ctypes.CDLL("librt.so.1")


class FreezeTimer:
    def __init__(self, seconds: int) -> None:
        """Zero seconds turn it off."""
        self._seconds, self._renewed = seconds, 0.0
        self._timer = ctypes.c_void_p()
        # A struct sigevent: a pointer, the signal, and zeros, which say to send that signal.
        event = (ctypes.c_int * 16)()
        event[ctypes.sizeof(ctypes.c_void_p) // ctypes.sizeof(ctypes.c_int)] = signal.SIGKILL
        _rt.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(self._timer))

    def renew(self, now: float) -> None:
        if now - self._renewed >= _RENEW_PERIOD:
            self._renewed = now
            self._set(self._seconds)

    def cancel(self) -> None:
        self._set(0)

    def _set(self, seconds: int) -> None:
        _rt.timer_settime(self._timer, 0, (ctypes.c_long * 4)(0, 0, seconds, 0), None)
