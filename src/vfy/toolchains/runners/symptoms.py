"""What the messages of interpreters and shells say of why a run failed."""

import re
from typing import NamedTuple

_MISSING_PACKAGE = re.compile(
    r"No module named '?(\w+)'?$"
    r"|Cannot find (?:module|package) ['\"]((?:@[\w.-]+/)?\w[\w.-]*)['\"/]"
    r"|Failed to (?:resolve import|load url) \"?((?:@[\w.-]+/)?\w[\w-]*)[\" ]"
    r"|no matching package named `([\w-]+)` found"
    r"|(?:^go|\.go:\d+:\d+): (\S+)@\S+: (?:Get|reading|module lookup disabled)"
    r"|^go: downloading (\S+) v.*\n(?:.*\n){0,30}?.*module lookup disabled"
    r"|(?:Preset|Test environment|Module) ((?:@[\w.-]+/)?\w[\w.-]*)\S* "
    r"(?:in the \w+ option was not|cannot be|not) found"
    r"|Missing required plugins: ([\w-]+)",
    re.MULTILINE,
)
_MISSING_TOOL = re.compile(
    r"Cannot find package '([@\w./-]+)' imported from \S*node_modules/|"
    r"(?:^|: )([\w.-]+): (?:command )?not found$"
    r"|^make.*: ([\w.-]+): No such file or directory$"
    r"|^error: toolchain '([a-z]+|[\d.]+)\S*' is not installed"
    r"|Failed to spawn: `([\w.-]+)`"
    r"|^go: -race requires (cgo)|^cgo: C compiler \"([\w.+-]+)\" not found"
    r"|failed to (?:download|get) `([\w-]+)[` ]"
    r"|\A\[Errno 2\] No such file or directory: '([^']+)'\Z"
    r"|^(?:\w+: )?execvp ([\w.-]+): No such file",
    re.MULTILINE,
)
# pytest does not name the plug-in that is missing, but an option or fixture of it.
_MISSING_PLUGIN = re.compile(
    r"error: unrecognized arguments: --?(?:no-)?([a-z]{3,}|n\b)|^ERROR: Unknown config option: ([A-Za-z]+)"
    r"|fixture '(mock|benchmark|httpx|httpserver|subtests)(?:er|_mock)?' not found",
    re.MULTILINE,
)
_PLUGINS = {"n": "xdist", "numprocesses": "xdist", "dist": "xdist"}
# Packages whose names do not hold that of the module which they install.
_PACKAGES = {
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "corsheaders": "django-cors-headers",
    "Crypto": "pycryptodome",
    "cv2": "opencv",
    "django_filters": "django-filter",
    "fitz": "pymupdf",
    "MySQLdb": "mysqlclient",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "rest_framework": "djangorestframework",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
}
_NAMES_A_RECORDER = re.compile(
    r"runners[/\\]recorders|\bvfy_[a-z]+\b|\bVFY_[A-Z]|data:text/javascript|vfy-junit"
)
# What a test can look at that the recorders change. Setting it, or reading a variable of its own, is no look.
_LOOKS_AT_ITS_PROCESS = re.compile(
    r"\b(?:PYTHONPATH|NODE_OPTIONS|PYTEST_ADDOPTS|GOFLAGS|sitecustomize|meta_path|[gs]et(?:trace|profile)"
    r"|cProfile|sys\.modules|sys\.path(?!\.(?:insert|append))|process\.(?:argv|execArgv)|require\.cache"
    r"|(?<!patch\.dict\()(?:os\.environ|process\.env)(?!\[['\"]|\.(?:get|pop|set|update|[A-Z])))\b"
)


class Missing(NamedTuple):
    name: str
    is_tool: bool  # A program, or a package that an installed one asks for, and not the project's code.


def missing_from(text: str) -> Missing | None:
    """The package or program that a failure says is not there."""
    found = _MISSING_TOOL.search(text) or _MISSING_PACKAGE.search(text) or _MISSING_PLUGIN.search(text)
    if found is None:
        return None
    name = found[found.lastindex or 0]
    if found.re is _MISSING_PLUGIN:
        return Missing(f"pytest-{_PLUGINS.get(name, name).lower()}", False)
    return Missing(_PACKAGES.get(name, name), found.re is _MISSING_TOOL)


def notices_recorders(text: str, *, in_source: bool) -> bool:
    return (_LOOKS_AT_ITS_PROCESS if in_source else _NAMES_A_RECORDER).search(text) is not None
