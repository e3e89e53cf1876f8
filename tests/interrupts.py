"""Ctrl-C, pressed at a known place."""

import _thread
import sys
import threading

import pytest


def interrupt(call, *entries):
    """Press Ctrl-C once `call` enters the core by one of these names, and check that it gave up."""
    entering, events, interval = threading.Event(), [], sys.getswitchinterval()
    # With no forced switches, this thread cannot run again until the core releases the GIL.
    sys.setswitchinterval(1000)
    threading.Thread(
        target=lambda: entering.wait() and _thread.interrupt_main(), daemon=True
    ).start()

    def watch(_, event, function):
        if getattr(function, "__name__", "") in entries:
            events.append(event)
            if event == "c_call":
                entering.set()

    sys.setprofile(watch)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        sys.setprofile(None)
        sys.setswitchinterval(interval)
    assert events == ["c_call", "c_exception"]
