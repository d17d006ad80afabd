"""Notes which of the project's functions each test enters, with no tracing of lines."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from contextlib import contextmanager

import vfy_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_FOLDER = os.environ.get("VFY_REACH", "")
_ROOT = os.path.join(os.path.realpath(os.environ.get("WORKSPACE", ".")), "")
_STARTED_BY = os.environ.get("VFY_TEST")
_IS_FUNCTION = 0x2  # CO_NEWLOCALS, which the bodies of modules and classes lack.
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
_TOOL = 4  # An id of `sys.monitoring` that is reserved for no kind of tool.
_realpath, _getpid, _environ = os.path.realpath, os.getpid, os.environ  # Tests patch these.

_entered: dict[int, Any] = {}  # By id, since equal code in two files compares as equal.
_profiler: list[Any] = []  # The main thread's, and then those of threads that have ended.
_of_threads: list[tuple[int, Any]] = []
_paths: dict[str, str | None] = {}
_places: dict[int, tuple[Any, tuple[Any, ...] | None]] = {}
_shared: dict[object, set[tuple[Any, ...]]] = {}
_pending: set[tuple[Any, ...]] = set()
_logs: dict[int, tuple[vfy_record.Log, dict[tuple[Any, ...], int]]] = {}
_running: list[str] = []
watcher: Any = None  # It notes what else each test depends on, where results may be reused.


def start() -> None:
    global watcher
    if _environ.get("VFY_USES"):
        sys.path.append(_environ["VFY_USES_PYTHON"])
        watcher = __import__("vfy_uses").start()
        sys.path.pop()
    elif os.path.isdir(above := _environ.get("VFY_USES_ABOVE", "")):
        # `multiprocessing` starts its workers with no audit event, and kills them before they can report.
        vfy_record.Log(above).write("uses", opaque=[_environ.get("VFY_USES_TEST", "")])
    if monitoring := getattr(sys, "monitoring", None):

        def on_start(code: Any, offset: int) -> Any:
            _entered[id(code)] = code
            return monitoring.DISABLE

        monitoring.use_tool_id(_TOOL, "vfy")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, on_start)
        monitoring.set_events(_TOOL, monitoring.events.PY_START)
    else:
        _start_profiling()
    atexit.register(_save)
    vfy_record.before_forks_end(_save)


def _start_profiling() -> None:
    """Before Python 3.12 the cheapest way is the profiler written in C, one for each thread."""
    import threading

    def on_event(frame: Any, event: str, arg: object) -> None:
        _entered[id(frame.f_code)] = frame.f_code

    def in_new_thread(frame: Any, event: str, arg: object) -> None:
        on_event(frame, event, arg)
        _of_threads.append((threading.get_ident(), profiler := kind(subcalls=False, builtins=False)))
        profiler.enable()

    # Tools pause profiling and then call `sys.setprofile` with what they found, so it must be callable.
    kind = type("Profiler", (__import__("_lsprof").Profiler,), {"__call__": staticmethod(on_event)})
    threading.setprofile(in_new_thread)
    _profiler.append(kind(subcalls=False, builtins=False))
    _profiler[0].enable()


def begin(test: str) -> None:
    _save()
    _running.append(test)
    if watcher and len(_running) == 1:
        watcher.begin(test)
    _environ["VFY_TEST"] = test.replace("\0", "")


def end(test: str, shared: Iterable[object] = ()) -> None:
    """`shared` holds the keys of the fixtures that the test used."""
    _pending.update(*(_shared.get(key, ()) for key in shared))
    _save()
    _running.pop()
    _environ.pop("VFY_TEST", None)
    if watcher and not _running:
        watcher.end()


@contextmanager
def sharing(key: object) -> Iterator[None]:
    """What runs meanwhile counts for every test that ends with this key."""
    _pending.update(_take())
    test = watcher.begin_sharing() if watcher else None
    try:
        yield
    finally:
        _shared.setdefault(key, set()).update(_take())
        if watcher:
            watcher.end_sharing(test, _shared[key])


def _take() -> set[tuple[Any, ...]]:
    """The places entered since the last call."""
    codes = list(_entered.values())
    _entered.clear()
    if not _profiler:
        sys.monitoring.restart_events()  # type: ignore[attr-defined,unused-ignore]
    elif sys.getprofile() in (_profiler[0], None):  # Otherwise a test is profiling, and keeps its turn.
        _profiler[0].disable()
        codes += [entry.code for entry in _profiler[0].getstats()]
        _profiler[0].clear()
    codes += _entered_by_threads() if _of_threads else []
    # Most are the runner's own, and `id` is slow under an audit hook.
    codes = [code for code in codes if _paths.get(code.co_filename, True)]
    for code in codes:
        if id(code) not in _places:
            _places[id(code)] = code, _place(code)  # Kept alive, or its id could be used again.
    found = {place for code in codes if (place := _places[id(code)][1])}
    if _profiler and sys.getprofile() is None:
        _profiler[0].enable()
    return found


def _entered_by_threads() -> list[Any]:
    codes, was_collecting = [], gc.isenabled()
    gc.disable()  # A finalizer would let a thread change its table while that is being read.
    running = sys._current_frames()
    for thread, profiler in _of_threads[:]:
        codes += [entry.code for entry in profiler.getstats()]
        profiler.clear()
        if thread not in running:
            _of_threads.remove((thread, profiler))
            _profiler.append(profiler)  # To free it would stop the profiler of whichever thread did so.
        frame = running.get(thread)
        while frame:  # The profiler lists only calls that have returned.
            codes.append(frame.f_code)
            frame = frame.f_back
    if was_collecting:
        gc.enable()
    return codes


def _place(code: Any) -> tuple[Any, ...] | None:
    file = code.co_filename
    if file not in _paths:
        real = file if file.startswith("<") else _realpath(file)
        inside = real.startswith(_ROOT) and "site-packages" not in real[len(_ROOT) :]
        _paths[file] = real[len(_ROOT) :].replace(os.sep, "/") if inside else None
    path = _paths[file]
    if path is None or code.co_name in _COMPREHENSIONS:
        return None
    # The body of a script that a test starts is run by the test, not merely imported.
    is_script = _STARTED_BY and file == getattr(sys.modules.get("__main__"), "__file__", None)
    if code.co_flags & _IS_FUNCTION or (is_script and code.co_name == "<module>"):
        return path, code.co_firstlineno, _last_line(code), code.co_name
    return (path,)


def _last_line(code: Any) -> int:
    if hasattr(code, "co_positions"):
        lines = [position[1] for position in code.co_positions()]
    else:
        lines = [line for _, line in __import__("dis").findlinestarts(code)]
    lines += [_last_line(inner) for inner in code.co_consts if isinstance(inner, type(code))]
    return int(max([code.co_firstlineno, *filter(None, lines)]))


def _save() -> None:
    places = _take() | _pending
    _pending.clear()
    test = _STARTED_BY or (_running[0] if _running else None)
    if not (places or test) or not os.path.isdir(_FOLDER):
        return
    if _getpid() not in _logs:
        _logs[_getpid()] = vfy_record.Log(_FOLDER), {}
    log, numbers = _logs[_getpid()]
    new = [place for place in places if place not in numbers]
    numbers.update(zip(new, range(len(numbers), len(numbers) + len(new))))  # noqa: B905
    log.write("ran", test=test, new=new, ran=[numbers[place] for place in places])
