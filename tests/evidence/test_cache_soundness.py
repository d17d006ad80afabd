"""After any edit, a command's cached output is what running it again gives."""

import os
import random
import socket
import sys

import pytest
from support import Project, needs_program

from vfy import Contract
from vfy.evidence.commands import run_command
from vfy.evidence.probe import Context
from vfy.store.cache import FileCache, NoCache
from vfy.toolchains.reads.programs import UNKNOWN, programs_in
from vfy.workspace.workspace import open_workspace

FILES = (
    "tracked",
    "untracked",
    "ignored/file",
    "target/file",
    "node_modules/a/file",
    "link",
    "folder-link/file",
)
OUTSIDE = ("../beside/file", "../other/file", "../other/new")
FOLDERS = ("empty", "ignored", "../other")
SEEN = {
    "python look.py": f"""
        import os
        for path in {(*FILES, *OUTSIDE)}:
            print(os.path.isfile(path) and (oct(os.stat(path).st_mode), open(path, "rb").read()))
        print([os.path.isdir(path) and sorted(os.listdir(path)) for path in {FOLDERS}], open(".git/HEAD").read())
    """,
    "node look.js": f"""
        const fs = require("fs");
        for (const path of {[*FILES, *OUTSIDE]})
          console.log(fs.existsSync(path) && [fs.statSync(path).mode, fs.readFileSync(path, "hex")]);
        console.log({list(FOLDERS)}.map((path) => fs.existsSync(path) && fs.readdirSync(path)), fs.readFileSync(".git/HEAD", "hex"));
    """,
    "python asks_git.py": "import os; os.system('git log -1 --format=%s%d; git status -s')",
}


def output(project, command, cache):
    with open_workspace(project.root) as workspace:
        context = Context(workspace, Contract.from_dict({}), (), cache)
        return run_command(context, command, 60).output, "cache" in context.assumptions


def edit(project, pick):
    root, kind = (
        project.root,
        pick.choice(("content", "disguised", "mode", "line ends", "remove", "link", "folder", "git")),
    )
    file = root / pick.choice((*FILES, *OUTSIDE))
    if kind == "git":
        name = f"n{pick.randrange(10**6)}"
        project.git(
            *pick.choice(
                (("tag", name), ("checkout", "-qb", name), ("add", "-A"), ("commit", "-qm", name, "--amend"))
            )
        )
    elif kind == "link":
        (root / "link").unlink(missing_ok=True)
        (root / "link").symlink_to(pick.choice((*FILES[:4], *OUTSIDE)))
    elif kind == "folder":
        (root / "empty").rmdir() if (root / "empty").exists() else (root / "empty").mkdir()
    elif kind == "content" or not file.is_file():
        file.write_text(f"{pick.randrange(2)}\n")  # Often what it was before.
    elif kind == "disguised":
        before = file.stat()
        file.write_bytes(file.read_bytes()[::-1])
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif kind == "mode":
        file.chmod(file.stat().st_mode ^ pick.choice((0o100, 0o040)))
    elif kind == "line ends":
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    else:
        file.unlink()
    return f"{kind} {file}"


@pytest.mark.requirement("VFY-8")
@pytest.mark.parametrize("edits", [12, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.parametrize("command", [pytest.param(c, marks=needs_program(c.split()[0])) for c in SEEN])
def test_a_cached_output_is_always_the_fresh_one(project, command, edits):
    project.write({command.split()[1]: SEEN[command], ".gitattributes": "* text=auto\n", "tracked": "0\n"})
    project.commit({".gitignore": "ignored\ntarget\nnode_modules\n"})
    project.write(dict.fromkeys((*FILES[1:5], *OUTSIDE[:2], "../linked/file", "target/CACHEDIR.TAG"), "0\n"))
    (project.root / "folder-link").symlink_to("../linked")
    pick, cache = random.Random(f"{command} {edits}"), FileCache()
    output(project, command, cache)
    for _ in range(edits):
        made = edit(project, pick)
        assert output(project, command, cache)[0] == output(project, command, NoCache())[0], made
    assert output(project, command, cache)[1] == ("git" not in command)


@pytest.mark.parametrize(
    ("code", "is_kept"),
    [
        ("import subprocess, sys; subprocess.run([sys.executable, '-c', ''])", True),
        ("import subprocess, sys; subprocess.run([sys.executable, '-Ic', ''])", False),
        (
            "import tempfile; f = tempfile.NamedTemporaryFile(); open(f.name).read(); tempfile.TemporaryFile()",
            True,
        ),
        (
            "import socket; s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())",
            True,
        ),
        ("import os, socket; socket.create_connection(('127.0.0.1', int(os.environ['PORT'])))", False),
        ("import os; p = os.environ['COUNT']; n = int(open(p).read()); open(p, 'w').write(str(n))", False),
        (
            "open('script.py', 'a').write('')  # Undone edits look so too.\nimport os; os.utime('script.py')",
            False,
        ),
    ],
)
def test_a_result_is_kept_only_when_all_that_it_read_is_known(project, tmp_path, monkeypatch, code, is_kept):
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("PORT", str(server.getsockname()[1]))
        monkeypatch.setenv("COUNT", str(Project(tmp_path).write({"count": "1"}).root / "count"))
        project.commit({"script.py": code})
        assert [output(project, "python script.py", FileCache()) for _ in "12"] == [
            ("", False),
            ("", is_kept),
        ]


def test_a_script_that_only_has_an_interpreters_name_is_not_trusted(project):
    project.commit({"python": f"#!/bin/sh\nexec {sys.executable} -c ''\n"})
    (project.root / "python").chmod(0o755)
    assert [output(project, "./python", FileCache())[1] for _ in "12"] == [False, False]


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("cd a && A=1 uv run --frozen pytest -q > log 2>&1 | tail", ["pytest", "tail"]),
        ("env A=1 sh -c 'jest; echo done'", ["jest"]),
        ("python -c 'assert 1 < 2'", ["python"]),
        ("python x.py $(cat ../f)", [UNKNOWN]),
        ("python x.py < ../f", [UNKNOWN]),
        ("python 'x", [UNKNOWN]),
        (("sh", "-c", 'cat /proc/cpuinfo | grep "core id" | sort | uniq | wc -l'), []),
        (("sh", "-c", "cat /proc/cpuinfo ../f | wc -l"), ["cat", "wc"]),
    ],
)
def test_the_programs_of_a_command_are_found(command, programs):
    assert list(programs_in(command)) == programs
